"""The page of the commands. It says what `--help` says."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import typer

from tools.reference.markdown import code, document, link, prose, table

_COMMON_FROM = 8
"""An option that so many commands have alike is described once."""
_COMMON = "Common options"
_ENVIRONMENT = (
    "Every command takes `-h` and `--help`. Those that reach a cluster read `KUBECONFIG`, as kubectl does. "
    "[The sandbox](../sandbox.md) has variables of its own."
)


class Parameter(NamedTuple):
    form: str
    default: str
    variable: str
    meaning: str


class Command(NamedTuple):
    path: str
    usage: str
    paragraphs: list[str]
    parameters: list[Parameter]


def page(app: typer.Typer) -> str:
    commands = list(_commands(typer.Context(typer.main.get_command(app), info_name="moorage")))
    uses = Counter(parameter for command in commands for parameter in command.parameters)
    common = [parameter for parameter, count in uses.items() if count >= _COMMON_FROM]
    index = [(link(code(each.path), each.path), each.paragraphs[0]) for each in commands[1:]]
    blocks = [table(("Command", "Does"), index), f"## {_COMMON}", _ENVIRONMENT, _table(common)]
    for command in commands:
        shared = [each.form.split(", ")[-1].split()[0] for each in common if each in command.parameters]
        blocks += [f"## {command.path}", code(command.usage), *command.paragraphs]
        blocks.append(_table([each for each in command.parameters if each not in common]))
        blocks.append(f"{link(_COMMON, _COMMON)}: {', '.join(map(code, shared))}." if shared else "")
    return document("Commands", blocks)


def _commands(context: typer.Context) -> Iterator[Command]:
    command = context.command
    records = [(each, record) for each in command.params if (record := each.get_help_record(context))]
    yield Command(
        context.command_path,
        " ".join([context.command_path, *command.collect_usage_pieces(context)]),
        [prose(paragraph) for paragraph in (command.help or "").split("\n\n")],
        [_parameter(*record, each.help or "") for each, record in records],
    )
    for name, child in getattr(command, "commands", {}).items():
        if not child.hidden:
            yield from _commands(typer.Context(child, parent=context, info_name=name))


def _parameter(form: str, explanation: str, meaning: str) -> Parameter:
    """Typer explains a parameter by its meaning and then its notes, as `[env var: A; default: 1; x>=0]`."""
    notes = explanation.removeprefix(meaning).strip().removeprefix("[").removesuffix("]").split("; ")
    labelled = dict(note.split(": ", 1) for note in notes if ": " in note)
    bounds = [code(note) for note in notes if ": " not in note and note not in ("", "required")]
    return Parameter(
        re.sub(r" range>$", ">", form),
        "required" if "required" in notes else code(labelled["default"]) if "default" in labelled else "",
        code(labelled["env var"]) if "env var" in labelled else "",
        " ".join([prose(meaning), *bounds]).strip(),
    )


def _table(parameters: Sequence[Parameter]) -> str:
    rows = [(code(each.form), *each[1:]) for each in parameters]
    return table(("Argument or option", "Default", "Variable", "Meaning"), rows)
