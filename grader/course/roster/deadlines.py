"""Tells a student's own deadline from the class's, in Moodle's worksheet."""

from collections.abc import Sequence
from datetime import datetime

from grader.course.lms.sheet import Person
from grader.course.pages.summary import Notice


class Deadlines:
    """Once anyone has an override, the worksheet gives everyone a date, without saying whose."""

    def __init__(self, people: Sequence[Person], course_due: datetime | None) -> None:
        self._dates = {person.due for person in people if person.due}
        self._usual = min(self._dates, default=datetime.min)
        if course_due:  # as the worksheet would print it
            self._usual = course_due.replace(second=0, microsecond=0, tzinfo=None)
        someone_has_no_date = not all(person.due for person in people)
        self._agree = self._usual in self._dates or someone_has_no_date

    def own(self, person: Person) -> datetime | None:
        """Returns the person's extension, or else their override.

        If the course's deadline is not Moodle's, an earlier date may be just Moodle's usual one.
        A later date always counts, so that nobody is late whom Moodle shows as on time.
        """
        date = person.due
        # An extension that the deadline has since overtaken must not cut anyone's time.
        if person.extension and person.extension > (person.due or self._usual):
            date = person.extension
        if date is None or date == self._usual:
            return None
        if date < self._usual and not self._agree:
            return None
        return date

    def notices(self) -> list[Notice]:
        """Warns if the course and the worksheet disagree."""
        if self._agree:
            return []
        return [
            Notice(
                f"Nobody's due date in the worksheet is the deadline, {self._usual:%Y-%m-%d %H:%M}."
                " Each student gets the later of the two."
            )
        ]
