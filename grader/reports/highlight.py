"""Colours Python source as HTML, whether or not it compiles.

One pattern does it, many times faster than a lexer. The classes are one letter each, to keep
listings small: comment, string, digits, keyword, builtin, and the name of a function or class.
"""

import html
import keyword
import re

_KEYWORDS = "|".join(keyword.kwlist)
_BUILTINS = (
    "abs|all|any|bool|dict|enumerate|float|input|int|len|list|max|min|print|range|set|sorted|"
    "str|sum|tuple|zip"
)
_COMMENT = r"(?P<c>\#[^\n]*)"
# Closing quotes are optional, so a match never fails after a long search.
_STRING = r"""(?P<s>(?:\b[rRbBfFuU]{1,2})?(?:
      (?P<triple>"{3}|'{3}) (?:\\.?|[^\\])*? (?:(?P=triple)|\Z)
    | "(?:\\.|[^"\\\n])*"?
    | '(?:\\.|[^'\\\n])*'?))"""
_WORD = rf"""\b(?:
      (?P<d>\d[\w.]*)
    | (?:(?<=def[ ])|(?<=class[ ])) (?P<f>\w+)
    | (?P<k>{_KEYWORDS})\b
    | (?P<b>{_BUILTINS})\b)"""
_MAY_START = r"""(?=[\#"']|\b\w)"""  # so that most places are passed over at once
_TOKEN = re.compile(f"{_MAY_START}(?:{_COMMENT}|{_STRING}|{_WORD})", re.VERBOSE | re.DOTALL)


def highlighted_lines(source: str) -> list[str]:
    """Gives escaped HTML for each line. No element spans two lines."""
    escaped = html.escape(source, quote=False)
    return _TOKEN.sub(_coloured, escaped).split("\n")


def _coloured(token: re.Match[str]) -> str:
    opening = f'<span class="{token.lastgroup}">'
    return opening + token[0].replace("\n", "</span>\n" + opening) + "</span>"
