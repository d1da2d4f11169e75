"""Tells what a file is, from its name and its first bytes."""

import re
from collections.abc import Collection

from grader.intake import limits

_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
# What venv, virtualenv and conda write at the top of an environment, and the folders beside it.
_ENVIRONMENT_MARKERS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT_PART = re.compile(
    r"pyvenv\.cfg|conda-meta|s?bin|lib(s|64|exec|rary)?|scripts|include|share|etc|ssl|man|var|doc"
    r"|dlls|tools|tcl|condabin|compiler_compat|plugins|qml|mkspecs|translations|pkgs|envs"
    r"|\w+-(conda|apple)[\w.-]*|.*\.(exe|dll|pdb)|license.*",
    re.IGNORECASE,
)
_DATA_SUFFIXES = {"json", "csv", "tsv", "txt", "dat", "toml", "ini", "cfg", "xml", "yaml", "yml"}
_MOST_NOTEBOOK_BYTES = 8 * limits.MB  # a notebook holds its pictures and output too
_SUFFIXES_BY_KIND = {
    "a Word file": ("doc", "docx"),
    "a word processor's file": ("rtf", "odt", "pages"),
    "a PDF": ("pdf",),
    "Java": ("java", "class", "jar"),
    "a picture": ("png", "jpg", "jpeg", "gif", "heic"),
    "a web page": ("html", "htm"),
    "a shortcut to a file": ("lnk", "url", "webloc"),
    "compiled Python, without the source": ("pyc",),
    "an archive that is not a zip": ("rar", "7z", "tar", "gz", "tgz", "xz", "bz2"),
}
_KINDS_BY_START = {
    "{\\rtf": "rich text (RTF) from a word processor",
    "pk\x03\x04": "a Word file or a zip, renamed",
    "%pdf-": "a PDF, renamed",
    "<!doctype html": "a saved web page",
    "<html": "a saved web page",
}
_CODE_NAME = re.compile(r"\.(pyw?|ipynb)(?:\(\d+\)|\.txt|\.json| )*$", re.IGNORECASE)
_SAVED_AS = re.compile(
    r"(.*?)(?: ?\(\d+\)|[- ]\d+|(?: -)? copy|\.pyw?|\.ipynb|\.txt)*", re.IGNORECASE | re.DOTALL
)


def is_clutter(name: str) -> bool:
    """Whether an editor, an operating system or an installer left this path."""
    return any(part.startswith((".", "~$")) or part in _CLUTTER for part in name.split("/"))


def environment_parts(names: Collection[str]) -> set[str]:
    """Which of the names in one folder belong to a Python environment, whatever the folder's name.

    The others are left, because an environment is sometimes made in the folder of the work itself.
    """
    if _ENVIRONMENT_MARKERS.isdisjoint(names):
        return set()
    return {name for name in names if _ENVIRONMENT_PART.fullmatch(name)}


def worth_opening(names: Collection[str]) -> list[str]:
    """The names in one folder, in order, without clutter and the parts of an environment."""
    return sorted(name for name in set(names) - environment_parts(names) if not is_clutter(name))


def base_name(name: str) -> str:
    """The last part of a path."""
    return name.rpartition("/")[2]


def suffix_of(name: str) -> str:
    """The extension in lower case, without its dot."""
    _, dot, suffix = base_name(name).rpartition(".")
    return suffix.strip().lower() if dot else ""


def is_named_python(name: str) -> bool:
    """Whether the name says code: `work.py`, `work.ipynb`, `work.py.txt` or `work.py (1)`."""
    return bool(_CODE_NAME.search(name))


def may_be_python(name: str) -> bool:
    """Whether the file is worth opening to see if it holds code."""
    return is_named_python(name) or suffix_of(name) in ("txt", "")


def may_be_data(name: str) -> bool:
    """Whether it is a kind of file that a student's code might read."""
    return suffix_of(name) in _DATA_SUFFIXES


def bytes_wanted(name: str) -> int:
    """How large a file of this name may be and still be of use; 0 if its content is of none."""
    if ".ipynb" in base_name(name).lower():
        return _MOST_NOTEBOOK_BYTES
    if may_be_python(name) or may_be_data(name):
        return limits.MAX_SOURCE_BYTES
    return 0


def intended_stem(name: str) -> str:
    """The name without what browsers, editors and an LMS add: `work (1).py.txt` gives `work`."""
    match = _SAVED_AS.fullmatch(base_name(name).strip())
    return match[1] if match else name


def kind_of(name: str, text: str = "") -> str:
    """What a file is, in a student's words, if its extension or its text shows it to be no code."""
    for kind, suffixes in _SUFFIXES_BY_KIND.items():
        if suffix_of(name) in suffixes:
            return kind
    for opening, kind in _KINDS_BY_START.items():
        if text.lstrip().lower().startswith(opening):
            return kind
    return "not plain text, whatever its name says" if text.count("\0") > 1 else ""
