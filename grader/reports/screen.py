"""One screen of feedback: the score, each check, and the first thing to fix."""

from dataclasses import replace
from typing import NamedTuple

from grader.reports.console import Console, padded, width_of
from grader.reports.pictures import Room
from grader.reports.plain_text import evidence_lines, place_lines
from grader.reports.view import CheckView, Line, MistakeView, State, View
from grader.result import Result
from grader.texts import counted, prose


class _Sign(NamedTuple):
    symbol: str
    word: str  # stands for the symbol where it cannot be drawn
    style: str


_SIGNS = {
    "passed": _Sign("✓", "ok  ", "good"),
    "partial": _Sign("~", "part", "warn"),
    "failed": _Sign("✗", "FAIL", "bad"),
    "skipped": _Sign("-", "-   ", "faint"),
    "open": _Sign("○", "todo", "faint"),
}
_INDENT = "    "
_WIDE_ENOUGH = 72  # for a function's name to stand beside its checks
# These keep the feedback to about one screen.
_MOST_OF_MANY_CHECKS = 10
_ROOM = Room(grid_rows=10, compared_lines=4, conversation_lines=9)
_MOST_NOTES = 4
_LONGEST_NOTE = 500
_LONGEST_CHECK_MESSAGE = 200


def render_screen(result: Result, console: Console, report: str = "") -> str:
    """Draws the screen. `report` is where the whole report can be read."""
    view = View(result)
    parts = [_heading(view, console)]
    if result.status == "graded":
        parts.append(_checks(view, console))
        parts.append(_account("Marked by staff:", view.marks, console))
        parts.append(_account("How the total was reached:", view.steps, console))
    if view.mistakes:
        parts.append(_mistake(view.mistakes[0], console))
    parts.append(_later_mistakes(view, console) + _remarks(view, console))
    if report:
        parts.append(_ending(view, console, report))
    blocks = ["\n".join(lines) for lines in parts if lines]
    return console.finished("\n\n".join(blocks) + "\n")


def _sentence(console: Console, text: str, *styles: str) -> list[str]:
    """Prose that starts at the left edge."""
    return console.wrapped(text, *styles, first="", rest="")


def _heading(view: View, console: Console) -> list[str]:
    title = view.title
    if view.files and view.files[0].listing.file != title:
        title += f" ({view.files[0].listing.file})"
    lines = _sentence(console, f"{title}: {view.score}", "strong")
    lines += _sentence(console, view.headline, view.tone)
    lines += _sentence(console, " ".join(view.provisos))
    lines += _sentence(console, view.warning, "warn")
    lines += _sentence(console, view.advice)
    return lines + console.wrapped(view.message)


def _checks(view: View, console: Console) -> list[str]:
    if view.is_stopped:
        return []
    column = max((width_of(console.safe(group.name)) for group in view.groups), default=0)
    lines = []
    if view.is_untouched:
        for group in view.groups:
            name = padded(console.safe(group.name), column)
            worth = console.paint(group.worth, "faint")
            lines.append(f"  {_sign('open', console)} {name}  {worth}")
        return lines

    shown = view.checks
    not_passed = [check for check in view.checks if check.state != "passed"]
    if view.has_many_checks:
        shown = not_passed[:_MOST_OF_MANY_CHECKS]
    for group in view.groups:
        checks = [check for check in group.checks if check in shown]
        margin = padded(console.safe(group.name), column)
        if checks and group.name and console.width < _WIDE_ENOUGH:
            lines.append(margin.rstrip())
            margin = ""
        for check in checks:
            lines += _check(check, margin, console)
            margin = " " * width_of(margin)
    if view.has_many_checks and len(not_passed) > len(shown):
        lines.append(f"The report has {len(not_passed) - len(shown)} more that did not pass.")
    return lines


def _sign(state: State, console: Console) -> str:
    sign = _SIGNS[state]
    return console.paint(sign.symbol if console.symbols else sign.word, sign.style)


def _check(check: CheckView, margin: str, console: Console) -> list[str]:
    earned = console.paint(check.earned.replace(" ", ""), _SIGNS[check.state].style)
    start = f"{margin} {_sign(check.state, console)} {earned} "
    indent = " " * width_of(start)
    lines = console.wrapped(check.tagged_label, first=start, rest=indent)
    if check.state != "passed" and not check.cause:
        message = prose(check.record.message, _LONGEST_CHECK_MESSAGE)
        lines += console.wrapped(message, "faint", first=indent, rest=indent)
    return lines


def _account(heading: str, account: list[Line], console: Console) -> list[str]:
    lines = []
    for label, value in account:
        lines += console.wrapped(f"{label}: {value}")
    return [heading, *lines] if lines else []


def _mistake(mistake: MistakeView, console: Console) -> list[str]:
    said = mistake.record
    lines = console.wrapped(f"{mistake.heading}: {said.title}", "strong", mistake.tone, first="")
    lines += console.wrapped(said.message)

    indented = replace(console, width=console.width - len(_INDENT))
    room = _ROOM._replace(columns=2 * indented.width)
    if not console.symbols:
        room = room._replace(symbols={" ": "_"})  # the others are spelled as Python does
    pictures = evidence_lines(mistake.evidence, indented, room)
    if pictures:
        lines += ["", *((_INDENT + line).rstrip() for line in pictures)]

    advice = console.wrapped(said.explanation)
    for place in mistake.places:
        advice += [_INDENT + line for line in place_lines(place, indented)]
    if said.hint:
        advice += console.wrapped(f"Hint: {said.hint}", "calm")
    return [*lines, "", *advice] if advice else lines


def _later_mistakes(view: View, console: Console) -> list[str]:
    titles = []
    for mistake in view.mistakes[1:]:
        title = mistake.record.title
        if mistake.record.function and len(view.groups) > 1:
            title += f" ({mistake.record.function})"
        titles.append(title)
    if not titles:
        return []
    listed = "; ".join(dict.fromkeys(titles))
    return console.wrapped(f"{view.mistakes[1].heading}: {listed}.", first="")


def _remarks(view: View, console: Console) -> list[str]:
    lines = []
    for cost, reason in view.deductions:
        lines += console.wrapped(f"{cost}: {reason}", "warn", first="")
    for note in view.notes[:_MOST_NOTES]:
        lines += console.wrapped(f"Note: {prose(note, _LONGEST_NOTE)}", first="")
    more = len(view.notes) - _MOST_NOTES
    if more > 0:
        lines.append(f"The report has {counted(more, 'more note')}.")
    if view.comment:  # a person wrote it, so none of it is cut
        lines.append(console.safe(f"From your instructor: {view.comment}"))
    return lines


def _ending(view: View, console: Console, report: str) -> list[str]:
    """Repeats the score, which a small window has scrolled away by now."""
    ending = f"Full report: {console.safe(report)}"
    if not view.has_failed:
        ending = f"{console.paint(f'Score: {view.score}.', 'strong')} {ending}"
    if any(mistake.replay for mistake in view.mistakes):
        return [ending, "It lets you step through your code, line by line."]
    return [ending]
