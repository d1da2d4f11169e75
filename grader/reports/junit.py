"""junit.xml, which CI systems read: one test case for each check, and one for each deduction."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.reports.plain_text import check_text, paragraphs
from grader.reports.view import CheckView, View
from grader.result import Result
from grader.texts import points, printable, prose

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render_junit(result: Result) -> str:
    """The result as XML, with a failure or an error exactly when `minekit check` has one."""
    view = View(result)
    root = Element("testsuites", name=printable(view.title))
    suite = _add(root, "testsuite", name=result.assignment)
    _add_properties(suite, result)

    def add_case(group: str, name: str, outcome: str, message: str, details: str = "") -> None:
        case = _add(
            suite, "testcase", classname=f"{result.assignment}.{group}", name=name, time="0"
        )
        if result.listings:
            case.set("file", printable(result.listings[0].file))
        if outcome:  # GitLab shows the text, and others show the attribute
            _add(case, outcome, message=prose(message)).text = printable(details or prose(message))

    if view.has_failed:
        add_case("grader", "grader", "error", view.message)
    for check in view.checks:
        record = check.record
        group = record.function.removesuffix(".py")  # readers take what follows a dot for the class
        outcome = "skipped" if record.bonus else "failure"  # a missed bonus fails no build
        details = paragraphs(check.label, prose(view.message), check_text(check), _cause(check))
        message = view.message or record.message
        add_case(group, record.id, "" if check.state == "passed" else outcome, message, details)
    for deduction, (cost, reason) in zip(result.deductions, view.deductions, strict=True):
        add_case("deductions", deduction.id, "failure", f"{cost}. {reason}")

    for total, tag in _TOTALS.items():
        count = str(len(suite.findall(f".//{tag}")))
        root.set(total, count)
        suite.set(total, count)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def _add_properties(suite: Element, result: Result) -> None:
    values = {"score": "" if result.score is None else points(result.score)}
    for name in ("max_score", "hidden_points", "staff_points"):
        if getattr(result, name):
            values[name] = points(getattr(result, name))
    if result.revealed:
        values["revealed"] = "true"
    properties = _add(suite, "properties")
    for name, value in values.items():
        _add(properties, "property", name=name, value=value)


def _add(parent: Element, tag: str, /, **attributes: str) -> Element:
    return SubElement(parent, tag, {name: printable(text) for name, text in attributes.items()})


def _cause(check: CheckView) -> str:
    if not check.cause:
        return ""
    cause = check.cause.record
    places = "; ".join(place.phrase for place in check.cause.places)
    title = f"Cause: {cause.title}" + (f" ({places})" if places else "")
    seen = cause.message if check.record.status == "skipped" else ""  # it saw nothing itself
    return paragraphs(*map(prose, [title, seen, cause.explanation, cause.hint]))
