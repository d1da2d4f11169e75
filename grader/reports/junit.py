"""junit.xml, which CI systems read: one test case for each check, and one for each deduction."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.reports.plain_text import evidence_text, paragraphs
from grader.reports.text import points, printable, prose
from grader.reports.view import CheckView, View, view_of
from grader.result import Result

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render_junit(result: Result) -> str:
    """The result as XML, with a failure or an error exactly when `minekit check` has one."""
    view = view_of(result)
    root = Element("testsuites", name=printable(view.title))
    suite = _add(root, "testsuite", name=result.assignment)
    _add_properties(suite, result)
    if result.status == "error":
        _add_outcome(_add_case(suite, result, "grader", "grader"), "error", view.message)
    for check in view.checks:
        record = check.record
        group = record.function.removesuffix(".py")  # readers take what follows a dot for the class
        case = _add_case(suite, result, group, record.id)
        if check.state != "passed":
            outcome = "skipped" if record.bonus else "failure"  # a missed bonus fails no build
            _add_outcome(case, outcome, view.message or record.message, _details(view, check))
    for deduction, (cost, reason) in zip(result.deductions, view.deductions, strict=True):
        case = _add_case(suite, result, "deductions", deduction.id)
        _add_outcome(case, "failure", f"{cost}. {reason}")

    for total, tag in _TOTALS.items():
        count = str(len(suite.findall(f".//{tag}")))
        root.set(total, count)
        suite.set(total, count)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def _add_properties(suite: Element, result: Result) -> None:
    values = {"score": "", "max_score": points(result.max_score)}
    if result.score is not None:
        values["score"] = points(result.score)
    if result.hidden_points:
        values["hidden_points"] = points(result.hidden_points)
    if result.staff_points:
        values["staff_points"] = points(result.staff_points)
    if result.revealed:
        values["revealed"] = "true"
    properties = _add(suite, "properties")
    for name, value in values.items():
        _add(properties, "property", name=name, value=value)


def _add_case(suite: Element, result: Result, group: str, name: str) -> Element:
    case = _add(suite, "testcase", classname=f"{result.assignment}.{group}", name=name, time="0")
    if result.listings:
        case.set("file", printable(result.listings[0].file))
    return case


def _add_outcome(case: Element, outcome: str, message: str, details: str = "") -> None:
    """GitLab shows the text, and others show the attribute."""
    element = _add(case, outcome, message=prose(message))
    element.text = printable(details or prose(message))


def _add(parent: Element, tag: str, /, **attributes: str) -> Element:
    return SubElement(parent, tag, {name: printable(text) for name, text in attributes.items()})


def _details(view: View, check: CheckView) -> str:
    seen = view.message or check.record.message
    parts = [check.label, check.share, prose(seen), evidence_text(check.record.evidence)]
    if check.cause:
        cause = check.cause.record
        places = "; ".join(place.phrase for place in check.cause.places)
        parts.append(prose(f"Cause: {cause.title}" + (f" ({places})" if places else "")))
        if check.record.status == "skipped" and cause.message != seen:
            parts.append(prose(cause.message))  # a check that never ran saw nothing itself
        parts += [prose(cause.explanation), prose(cause.hint)]
    return paragraphs(*parts)
