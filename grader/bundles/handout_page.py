"""Turns a handout's Markdown into one illustrated HTML page that needs no other file.

A fenced block that opens with `board` is drawn as a game board, one character a square. One that
opens with `grid` is drawn as a plain table, with spaces between its values. A title may follow.
"""

import base64
import mimetypes
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from grader.bundles.packing import Files
from grader.errors import UsageError
from grader.reports.templating import environment
from grader.result import Grid


def read_pictures(markdown: str, folder: Path) -> Files:
    """Reads the local pictures that the handout shows, by their names from `folder`."""
    pictures = {}
    for _, name in _local_images(_parser().parse(markdown)):
        is_outside = Path(name).anchor or ".." in Path(name).parts
        if is_outside or not (folder / name).is_file():
            raise UsageError(f"handout.md shows the picture {name}, which is not in {folder}.")
        pictures[name] = (folder / name).read_bytes()
    return pictures


def with_captions(markdown: str) -> str:
    """Puts each drawing's title above it, since other Markdown viewers would leave it out."""
    lines = markdown.split("\n")
    for token in _parser().parse(markdown):
        is_nested = token.level > 0
        if not _is_drawing(token) or is_nested or not token.map:
            continue
        title = _grid(token).title
        if title:
            lines[token.map[0]] = f"**{title}**\n\n{token.markup}text"
    return "\n".join(lines)


def render_page(markdown: str, title: str, pictures: Files) -> str:
    """Gives the page, with its pictures inside it."""
    parser = _parser()
    tokens = parser.parse(markdown)
    for image, name in _local_images(tokens):
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        image.attrSet("src", f"data:{kind};base64,{base64.b64encode(pictures[name]).decode()}")

    # Drawings that follow one another make one part, and stand side by side.
    parts: list[Markup | list[Grid]] = []
    for are_drawings, run in groupby(tokens, _is_drawing):
        if are_drawings:
            parts.append([_grid(fence) for fence in run])
        else:
            parts.append(Markup(parser.renderer.render(list(run), parser.options, {})))
    return environment().get_template("handout.html").render(title=title, parts=parts)


def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _local_images(tokens: list[Token]) -> Iterator[tuple[Token, str]]:
    for token in tokens:
        for child in token.children or ():
            if child.type != "image":
                continue
            address = urlsplit(str(child.attrGet("src")))
            if not address.scheme and not address.netloc:
                yield child, Path(unquote(address.path)).as_posix()


def _is_drawing(token: Token) -> bool:
    return token.type == "fence" and token.info.split()[:1] in (["board"], ["grid"])


def _grid(fence: Token) -> Grid:
    kind = fence.info.split()[0]
    title = fence.info.strip().removeprefix(kind).strip().strip('"')
    lines = [line.split() for line in fence.content.splitlines() if line.strip()]
    if kind == "grid":
        return Grid(title, tuple(map(tuple, lines)))
    rows = tuple(tuple("".join(words)) for words in lines)
    if "*" in fence.content:
        return Grid(title, rows, mine="*")
    return Grid(title, rows, mine="9")
