"""All that a student gets: their own files at the top, and the checker in a hidden folder.

The handout's Markdown also becomes one illustrated HTML page that needs no other file. A fenced
block that opens with `board` is drawn as a game board, one character a square. One that opens with
`grid` is drawn as a plain table, with spaces between its values. A title may follow.
"""

import base64
import mimetypes
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from grader import DEFAULT_SEED, locations
from grader.bundles.checker import IN_A_HANDOUT, copy_checker, starter_files
from grader.bundles.in_handout import KEY_FILE, load_key
from grader.bundles.packing import Files, from_template, within
from grader.bundles.rubric import hidden_points_notice, with_rubric
from grader.bundles.trials import find_giveaways, tried_copy
from grader.decoding import decode
from grader.errors import UsageError
from grader.reports.templating import environment
from grader.result import Grid
from grader.spec.assignment import RECORDING_FILE, Assignment

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_TEMPLATES = {
    "README.md": "README.md",
    "Makefile": "Makefile",
    "check.py": "check.py",
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
    ".github/workflows/check.yml": "github.yml",
    ".gitlab-ci.yml": "gitlab.yml",
    ".minekit/.gitignore": "checker-gitignore",
    ".minekit/.gitattributes": "checker-gitattributes",
}


def make_handout(assignment: Assignment) -> tuple[Files, list[str]]:
    """Gives the files of a handout that has been tried, and any warnings for the instructor."""
    if not assignment.visible_checks:
        raise UsageError(
            "Every check is hidden, so students would have nothing to run. "
            "Leave at least one visible."
        )
    hidden = [check for check in assignment.checks if check.hidden]
    spec, labels = tried_copy(assignment, hidden, DEFAULT_SEED)
    spec |= _key_file(assignment)
    path = assignment.folder / "handout.md"
    written = decode(path.read_bytes()) if path.is_file() else f"# {assignment.title}\n"
    readable = {
        name.removeprefix("starter/"): spec[name] for name in spec.keys() - {RECORDING_FILE}
    }
    readable["handout.md"] = written.encode()
    warnings = find_giveaways(spec, assignment, dict(sorted(readable.items())))

    values = {"hidden_notice": hidden_points_notice(assignment), "has_key": KEY_FILE in spec}
    files = within(".minekit", copy_checker(spec, IN_A_HANDOUT, assignment))
    for name, template in _TEMPLATES.items():
        files[name] = from_template(f"handout/{template}", assignment, **values)
    markdown = with_rubric(written, assignment, labels).rstrip()
    markdown += "\n\n" + from_template("handout/running.md", assignment, **values).decode()
    files |= _pages(markdown, assignment)

    starter = starter_files(assignment)
    for name in starter:  # an instructor may prefer their own README
        if files.get(name, starter[name]) != starter[name] and name != "README.md":
            raise UsageError(
                f"The starter has a {name}, and a handout needs that name for itself. Rename it."
            )
    return files | starter, warnings


def _key_file(assignment: Assignment) -> Files:
    """The spec's key.py, if it has one and a program to run it with.

    A copy of a bundled spec that still uses the bundled solution also uses the bundled key.
    """
    key = assignment.folder / KEY_FILE
    if not key.is_file() and assignment.solution.parent == locations.SOLUTIONS:
        key = locations.SPECS / assignment.name / KEY_FILE
    if not assignment.play or not key.is_file():
        return {}
    load_key(key)  # a broken one is refused now, before students meet it
    return {KEY_FILE: key.read_bytes()}


def _pages(markdown: str, assignment: Assignment) -> Files:
    """handout.md with the pictures that it shows, and handout.html with those inside it."""
    tokens = _MARKDOWN.parse(markdown)
    files = _embed_pictures(tokens, assignment.folder)
    lines = markdown.split("\n")
    for fence in filter(_is_drawing, tokens):
        title = _grid(fence).title
        if title and fence.map and fence.level == 0:  # other Markdown viewers would leave it out
            lines[fence.map[0]] = f"**{title}**\n\n{fence.markup}text"

    # Drawings that follow one another make one part, and stand side by side.
    parts: list[Markup | list[Grid]] = []
    for are_drawings, run in groupby(tokens, _is_drawing):
        if are_drawings:
            parts.append(list(map(_grid, run)))
        else:
            parts.append(Markup(_MARKDOWN.renderer.render(list(run), _MARKDOWN.options, {})))
    page = environment().get_template("handout.html").render(title=assignment.title, parts=parts)
    return files | {"handout.md": "\n".join(lines).encode(), "handout.html": page.encode()}


def _embed_pictures(tokens: list[Token], folder: Path) -> Files:
    """Puts each local picture into its token. Gives them all, by their names from `folder`."""
    pictures = {}
    for image in (child for token in tokens for child in token.children or ()):
        address = urlsplit(str(image.attrGet("src")))
        if image.type != "image" or address.scheme or address.netloc:
            continue
        path = Path(unquote(address.path))
        if path.anchor or ".." in path.parts or not (folder / path).is_file():
            raise UsageError(f"handout.md shows the picture {path}, which is not in {folder}.")
        data = pictures[path.as_posix()] = (folder / path).read_bytes()
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        image.attrSet("src", f"data:{kind};base64,{base64.b64encode(data).decode()}")
    return pictures


def _is_drawing(token: Token) -> bool:
    return token.type == "fence" and token.info.split()[:1] in (["board"], ["grid"])


def _grid(fence: Token) -> Grid:
    kind = fence.info.split()[0]
    title = fence.info.strip().removeprefix(kind).strip().strip('"')
    lines = [line.split() for line in fence.content.splitlines() if line.strip()]
    if kind == "grid":
        return Grid(title, tuple(map(tuple, lines)))
    rows = tuple(tuple("".join(words)) for words in lines)
    return Grid(title, rows, mine="*" if "*" in fence.content else "9")
