"""Makes up results and writes a class's pages from them, without the time that grading takes."""

from dataclasses import replace

from grader.course.pages.page import Links, render_class_page
from kit import FILE, GOOD, write

from grader.course.pages.summary import summarise
from grader.grading import load_assignment
from grader.result import CheckResult, Listing, Result

LIBRARY = load_assignment("library")
PASSED = tuple(
    CheckResult(check.id, check.function, check.id, "passed", check.points, check.points)
    for check in LIBRARY.checks
)


def result(student, code=GOOD, **fields):
    usual = {
        "assignment": "library",
        "title": "Library",
        "status": "graded",
        "score": 18.0,
        "max_score": 20,
        "checks": PASSED,
        "listings": (Listing(FILE, code),),
        "seed": 1,
    }
    return Result(student=student, **(usual | fields))


def absentee(student, **fields):
    usual = {"status": "missing", "score": 0.0, "checks": (), "listings": ()}
    return result(student, **(usual | fields))


def summaries_of(results):
    """A section such as "A and B" is two, and everyone has a login."""
    return [
        replace(
            summarise(each, each.student),
            sections=tuple(filter(None, each.section.split(" and "))),
            logins=(f"xq{number}z@uni.example",),
        )
        for number, each in enumerate(results)
    ]


def reader_of(results):
    return {each.student: each for each in results}.__getitem__


def write_class_page(folder, results, notices=(), **links):
    summaries = summaries_of(results)
    page = render_class_page(LIBRARY, summaries, notices, reader_of(results), Links(**links))
    return write(folder / "index.html", page)


def opened(browser, path, **options):
    """The page in a browser. `page.errors` collects what its scripts raise."""
    page = browser.new_page(**options)
    page.errors = []
    page.on("pageerror", lambda error: page.errors.append(error))
    page.goto(path.as_uri())
    assert page.errors == []
    return page


def column(page, name):
    """The text of each roster cell of that class, in the rows that are shown."""
    cells = page.locator(f"#roster tbody tr:not([hidden]) .{name}")
    return [" ".join(text.split()) for text in cells.all_text_contents()]
