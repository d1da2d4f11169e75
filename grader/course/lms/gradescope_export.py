"""Gradescope's export: `submission_<id>` folders, and a YAML file that says whose they are."""

from typing import Any

from grader.course.entries import Entry
from grader.course.lms.interface import Found, Lms
from grader.course.students import Attempt, Student
from grader.course.times import read_printed_time
from grader.errors import UsageError
from grader.intake.limits import MB

_METADATA = "submission_metadata.yml"
_MOST_METADATA_BYTES = 64 * MB  # it holds the results of every attempt of every student
_NOTHING = ("", "~", "null")


def read_download(entries: list[Entry]) -> Found:
    """Returns the students that the metadata names, and the other entries."""
    metadata = [entry for entry in entries if entry.name == _METADATA]
    if not metadata:
        return [], entries
    import yaml  # only this system needs it

    content = metadata[0].peek(_MOST_METADATA_BYTES + 1)
    if len(content) > _MOST_METADATA_BYTES:
        raise UsageError(f"{_METADATA} is larger than {_MOST_METADATA_BYTES // MB} MB.")
    students, rest = [], []
    try:
        # These loaders keep every value as text, so a student number keeps its zeros.
        records = yaml.load(content, yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader)
        for entry in entries:
            submitters = _submitters(entry, records.get(entry.name, {}))
            students += submitters
            if not submitters and entry.name != _METADATA:
                rest.append(entry)
    except (yaml.YAMLError, AttributeError) as error:
        raise UsageError(f"{_METADATA} is damaged. Export the submissions again.") from error
    return students, rest


def _submitters(entry: Entry, record: dict[str, Any]) -> list[Student]:
    listed = record.get(":submitters", [])
    attempts = (Attempt((entry,), read_printed_time(_value(record, ":created_at"))),)
    group = entry.name if len(listed) > 1 else ""
    students = []
    for person in listed:
        name, address = _value(person, ":name"), _value(person, ":email")
        id = _value(person, ":sid") or address or name or entry.name
        students.append(Student(id, attempts, name, logins=(address,), group=group))
    return students


def _value(record: dict[str, Any], key: str) -> str:
    text = str(record.get(key, ""))
    return "" if text in _NOTHING else text


LMS = Lms("Gradescope", read_download)
