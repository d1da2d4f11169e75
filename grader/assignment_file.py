"""Reads `assignment.toml`, and says exactly what is wrong with a broken one."""

import math
import re
import sys
from dataclasses import fields
from datetime import date
from pathlib import Path
from typing import Any

from grader import locations
from grader.assignment import Assignment, Check, LatePolicy, LateTier, Limits
from grader.decoding import decode
from grader.errors import UsageError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FILE_NAME = "assignment.toml"
FORMAT = 1
_DEDUCTIONS = ("wrong-name", "provided-code-changed")
_KINDS = {str: "text in quotes", bool: "true or false", list: "a list in [brackets]", dict: "a table"}


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in locations.SPECS.glob(f"*/{FILE_NAME}"))


def default_name() -> str:
    return (locations.SPECS / "default").read_text(encoding="utf-8").strip()


def load_assignment(name: str | None = None) -> Assignment:
    """`name` is a bundled assignment or the path of a spec folder."""
    name = default_name() if name is None else name
    path = (locations.SPECS / name if name in bundled_names() else Path(name)).resolve()
    path = path if path.name == FILE_NAME else path / FILE_NAME
    if not path.is_file():
        choices = ", ".join(bundled_names())
        raise UsageError(f"There is no assignment '{name}'. Use one of {choices}, or a folder that holds {FILE_NAME}.")
    try:
        assignment = _assignment(path.parent, _Table(tomllib.loads(decode(path.read_bytes()))))
    except (OSError, ValueError) as problem:
        raise UsageError(f"{path}: {problem}") from None
    if not assignment.checks_file.is_file():
        raise UsageError(f"{path.parent} has no {assignment.checks_file.name}.")
    return assignment


class _Table:
    """A TOML table whose values are taken one by one, so that a misspelt key is noticed."""

    def __init__(self, values: object, where: str = "") -> None:
        if not isinstance(values, dict):
            raise ValueError(f"`{where.rstrip('.')}` must be a table")
        self.values: dict[str, Any] = values
        self._where = where
        self._known: list[str] = []

    def take(self, key: str, kind: type, default: Any = None) -> Any:
        self._known.append(key)
        value = self.values.get(key, default)
        if value is None:
            raise ValueError(f"`{self._where}{key}` is missing")
        if kind is float:
            if type(value) not in (int, float) or not 0 <= value < math.inf:
                raise ValueError(f"`{self._where}{key}` must be a number, 0 or more, not {value!r}")
        elif not isinstance(value, kind):
            raise ValueError(f"`{self._where}{key}` must be {_KINDS[kind]}, not {value!r}")
        return value

    def names(self, key: str) -> tuple[str, ...]:
        names = self.take(key, list, [])
        if not all(isinstance(name, str) for name in names):
            raise ValueError(f"`{self._where}{key}` must list names in quotes")
        return tuple(names)

    def table(self, key: str) -> "_Table":
        return _Table(self.take(key, dict, {}), f"{self._where}{key}.")

    def finish(self) -> None:
        for key in self.values:
            if key not in self._known:
                raise ValueError(f"`{self._where}{key}` is not a setting. There are: {', '.join(self._known)}")


def _assignment(folder: Path, top: _Table) -> Assignment:
    if top.take("format", float, FORMAT) != FORMAT:
        raise ValueError(f"this kit reads format {FORMAT}, not {top.values['format']}. Upgrade the kit")
    name, file = top.take("name", str, folder.name), top.take("file", str)
    if not re.fullmatch(r"[^\W\d]\w*\.py", file):
        raise ValueError(f'`file` must be the name of a Python module, such as "homework.py", not {file!r}')
    version = re.fullmatch(r"3\.(\d\d)(\.\d+)?", top.take("python", str, "3.10"))
    if not version:
        raise ValueError('`python` must be "3.10" or a later version')
    signatures, deductions = top.table("functions"), top.table("deductions")
    functions = {function: signatures.names(function) for function in signatures.values}
    assignment = Assignment(
        folder=folder,
        name=name,
        title=top.take("title", str, name),
        file=file,
        python=(3, int(version[1])),
        packages=top.names("packages"),
        protected=top.names("protected"),
        functions=functions,
        checks=_checks(top.table("checks"), list(functions)),
        deductions={key: deductions.take(key, float, 1) for key in _DEDUCTIONS},
        limits=_limits(top.table("limits")),
        late=_late(top.table("late")),
        play=top.take("play", str, ""),
    )
    deductions.finish()
    top.finish()
    return assignment


def _checks(table: _Table, functions: list[str]) -> tuple[Check, ...]:
    checks = []
    for id in table.values:
        entry = table.table(id)
        function, points = entry.take("function", str), entry.take("points", float)
        checks.append(Check(id, function, points, entry.take("bonus", bool, False), entry.take("hidden", bool, False)))
        entry.finish()
        if function not in functions:
            raise ValueError(f"`checks.{id}` is for {function!r}, but [functions] lists: {', '.join(functions)}")
    if not checks:
        raise ValueError("[checks] is missing or empty")
    return tuple(checks)


def _limits(table: _Table) -> Limits:
    values = {field.name: table.take(field.name, float, field.default) for field in fields(Limits)}
    table.finish()
    for key, value in values.items():
        if value == 0:
            raise ValueError(f"`limits.{key}` must be more than 0")
    return Limits(**values)


def _late(table: _Table) -> LatePolicy:
    if isinstance(table.values.get("due"), date):
        table.values["due"] = table.values["due"].isoformat()
    tiers = []
    for values in table.take("tiers", list, []):
        tier = _Table(values, "late.tiers.")
        tiers.append(LateTier(tier.take("days", float), tier.take("cap", float)))
        tier.finish()
    policy = LatePolicy(
        due=table.take("due", str, "") or None,
        grace_minutes=table.take("grace_minutes", float, 0),
        percent_per_day=table.take("percent_per_day", float, 0),
        tiers=tuple(sorted(tiers, key=lambda tier: tier.days)),
    )
    table.finish()
    if policy.tiers and policy.percent_per_day:
        raise ValueError("[late] takes `tiers` or `percent_per_day`, not both")
    return policy
