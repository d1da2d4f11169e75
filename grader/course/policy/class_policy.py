"""What staff have decided about the class: read before grading, and kept for the next run."""

from collections.abc import Sequence

from grader.course.history import History
from grader.course.pages.summary import Notice
from grader.course.plan import Plan
from grader.course.policy.assigning import Assigner
from grader.course.policy.kept import KeptAdjustments
from grader.course.policy.staff_tables import TableReader, set_aside_replaced
from grader.course.policy.terms import notices_on_terms, terms_of
from grader.course.students import Student


class ClassPolicy:
    """The adjustments in force and each student's `terms`. Making one writes nothing."""

    def __init__(self, plan: Plan, students: Sequence[Student], history: History) -> None:
        self._output = plan.output
        self._kept = KeptAdjustments(plan.output)
        self._replaces_kept = bool(plan.adjustments) and not plan.is_sample
        self.history = history
        self.notices: list[Notice] = []

        paths = plan.adjustments
        if not paths and not plan.is_sample and self._kept.paths():
            paths = self._kept.paths()
            text = "The last run's adjustments still apply. To drop them, delete"
            self.notices.append(Notice(text, tuple(map(str, paths))))

        assigner = Assigner(students, self.history.fitted)
        self.reader = TableReader(plan.assignment.marks, plan.due, assigner)
        self.tables = self.reader.read(paths)
        self.terms = terms_of(students, self.tables.rows, plan.due)
        self.notices += self.tables.notices
        self.notices += notices_on_terms(self.terms, plan.assignment, plan.due)

    def set_aside_replaced(self) -> list[Notice]:
        """Saves the kept copies that this run replaces, and says what no longer applies."""
        if not self._replaces_kept:
            return []
        return set_aside_replaced(self._kept, self.tables, self.reader)

    def keep(self) -> None:
        """Saves the history, and makes this run's adjustments the kept ones."""
        self.history.save(self._output)
        if self._replaces_kept:
            self._kept.replace_with(self.tables.contents)
