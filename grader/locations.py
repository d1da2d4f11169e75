"""Where the kit's own files are, in a checkout and in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_DATA = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent

SPECS = _DATA / "specs"
STARTERS = _DATA / "starter"
SOLUTIONS = _DATA / "solution"
