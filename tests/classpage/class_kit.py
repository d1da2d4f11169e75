"""Puts made-up results through `minekit grade`, and opens its pages."""

from course_kit import as_csv, run, work
from kit import FILE


def graded_as(tmp_path, results, *options, names=None, **more):
    """Everyone has a login. Sections and comments come as they really do, from tables."""
    book = [["Student", "ID", "SIS Login ID", "Section", "Lab (1)"]]
    comments = [["student", "comment"]]
    for number, each in enumerate(results):
        name = (names or {}).get(each.student, "")
        book.append([name, each.student, f"xq{number}z@uni.example", each.section, ""])
        comments.append([each.student, each.comment])
    files = {f"{each.student}/{FILE}": work(0) for each in results}
    tables = [as_csv(comments), *more.pop("tables", ())]
    return run(tmp_path, files, as_csv(book), *options, tables=tables, made_up=results, **more)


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
