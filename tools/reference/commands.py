"""The page of the commands. It says what `--help` says."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import typer
from typer.core import TyperArgument, TyperOption

from tools.reference.markdown import bounds, code, document, link, prose, table

_COMMON_FROM = 8
"""An option that so many commands have alike is described once."""
_COMMON = "Common options"
_ENVIRONMENT = (
    "Every command takes `-h` and `--help`. Those that reach a cluster read `KUBECONFIG`, as kubectl does. "
    "[The sandbox](../sandbox.md) has variables of its own."
)
_PLACEHOLDERS = {"int": "N", "float": "NUMBER", "str": "TEXT"}


class Parameter(NamedTuple):
    form: str
    required: bool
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
    uses = Counter(parameter for command in commands for parameter in command.parameters if parameter.form[0] == "-")
    common = [parameter for parameter, count in uses.items() if count >= _COMMON_FROM]
    index = [(link(code(each.path), each.path), each.paragraphs[0]) for each in commands[1:]]
    blocks = [table(("Command", "Does"), index), f"## {_COMMON}", _ENVIRONMENT, _table(common)]
    for command in commands:
        shared = [each.form.split(", ")[-1].split()[0] for each in common if each in command.parameters]
        members = [each.path for each in commands if each.path.rpartition(" ")[0] == command.path != "moorage"]
        blocks += [f"## {command.path}", code(command.usage), *command.paragraphs]
        blocks.append(_table([each for each in command.parameters if each not in common]))
        blocks.append(_list("Commands", [link(code(path.split()[-1]), path) for path in members]))
        blocks.append(_list(link(_COMMON, _COMMON), [*map(code, shared)]))
    return document("Commands", blocks)


def _commands(context: typer.Context) -> Iterator[Command]:
    command, children = context.command, getattr(context.command, "commands", {})
    shown = [each for each in command.params if not each.hidden]
    parameters = [_parameter(each, context) for each in shown]
    usage = [context.command_path]
    usage += [each.form for each in parameters if each.required and each.form[0] == "-"]
    usage += ["[OPTIONS]"] * any(each.form[0] == "-" and not each.required for each in parameters)
    arguments = [each for each in parameters if each.form[0] != "-"]
    usage += [each.form if each.required or each.form[0] == "[" else f"[{each.form}]" for each in arguments]
    usage += ["COMMAND"] * bool(children)
    paragraphs = [prose(paragraph) for paragraph in (command.help or "").split("\n\n")]
    yield Command(context.command_path, " ".join(usage), paragraphs, parameters)
    for name, child in children.items():
        if not child.hidden:
            yield from _commands(typer.Context(child, parent=context, info_name=name))


def _parameter(parameter: TyperArgument | TyperOption, context: typer.Context) -> Parameter:
    """Typer explains a parameter by its meaning and then its notes, as `[env var: A; default: 1; x>=0]`."""
    form, explanation = parameter.get_help_record(context)
    meaning = re.sub(r"\s*\[default: .*\]$", "", parameter.help or "")
    labelled = dict(re.findall(r"(default|env var): ([^;\]]*)", explanation.removeprefix(meaning)))
    if isinstance(parameter, TyperArgument):
        form = parameter.metavar or parameter.name.upper()
        form += "..." * (parameter.nargs == -1 and "..." not in form)
    limits = bounds(parameter.min, parameter.max)
    sentences = [prose(meaning), limits and f"{limits.capitalize()}.", "Can be repeated." * parameter.multiple]
    return Parameter(
        re.sub(r"<(?:list\[)?(.*?)\]?(?: range)?>$", _placeholder, form),
        parameter.required,
        code(labelled["default"]) if "default" in labelled else "",
        code(labelled["env var"]) if "env var" in labelled else "",
        " ".join(filter(None, sentences)),
    )


def _placeholder(found: re.Match[str]) -> str:
    return found[1] if "|" in found[1] else _PLACEHOLDERS.get(found[1], found[1].upper())


def _table(parameters: Sequence[Parameter]) -> str:
    rows = [(code(form) + " (required)" * required, *rest) for form, required, *rest in parameters]
    return table(("Argument or option", "Default", "Variable", "Meaning"), rows)


def _list(title: str, items: Sequence[str]) -> str:
    return f"{title}: {', '.join(items)}." if items else ""
