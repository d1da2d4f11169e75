"""What filling in a gradebook needs to know about each system's export."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime

from grader.course.tables import Row, Table


@dataclass(frozen=True)
class Column:
    index: int
    title: str  # without the id or points that the system adds
    maximum: float | None = None


@dataclass(frozen=True)
class Person:
    row: Row
    id: str  # as the same system's download gives it; empty if the two share none
    name: str
    logins: tuple[str, ...] = ()
    group: str = ""
    submitted: datetime | None = None
    locked: bool = False

    @property
    def id_or_login(self) -> str:
        return next(filter(None, (self.id, *self.logins)))


class Sheet(ABC):
    system: str
    refuses_extra = False  # a grade above the column's maximum
    advice = ""  # on what the import does with one

    def __init__(self, table: Table) -> None:
        self.table = table

    @staticmethod
    @abstractmethod
    def is_header(cells: list[str]) -> bool: ...

    @abstractmethod
    def columns(self) -> list[Column]:
        """The columns that could take this assignment's grades."""

    @abstractmethod
    def people(self) -> list[Person]: ...

    def for_import(self, rows: list[list[str]], column: Column) -> list[list[str]]:
        """The filled-in rows, header first, as the system's import wants them."""
        return rows
