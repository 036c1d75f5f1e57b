"""Prints what `moorage validate` has found."""

from dataclasses import asdict

from moorage.cli.options import Format
from moorage.cli.printing import printable, result
from moorage.validate import Report, Severity


def show(report: Report, passed: bool, output: Format) -> None:
    # One line for each, as editors read them: a file's own line break must not pass for the next finding.
    lines = [printable(str(each)).replace("\n", "\\n") for each in report.findings]
    result(output, "\n".join([*lines, _summary(report)]), passed=passed, **asdict(report))


def _summary(report: Report) -> str:
    checked = [_count(count, noun) for count, noun in ((report.objects, "object"), (report.scripts, "script")) if count]
    found = [_count(len(report.errors), "error") if report.errors else "no errors"]
    if warnings := report.having(Severity.WARNING):
        found.append(_count(len(warnings), "warning"))
    if unchecked := report.having(Severity.NOT_CHECKED):
        found.append(f"{len(unchecked)} not checked")
    return f"Checked {' and '.join(checked) or 'nothing'} in {_count(report.files, 'file')}: {', '.join(found)}"


def _count(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
