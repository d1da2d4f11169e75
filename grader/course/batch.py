"""Grades the class in the pool. Each process writes its students' files, and sends back only a summary."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from grader.course.marking import finished, mark
from grader.course.output import Output
from grader.course.roster import Seat
from grader.course.unpacking import Unpacker
from grader.engine.grading import Grader, error_result
from grader.engine.pool import Job, run_pool
from grader.errors import GraderError
from grader.reports.summary import Summary, summarise
from grader.result import Result


@dataclass(frozen=True)
class Batch:
    unpacker: Unpacker
    output: Output
    seed: int
    due: datetime | None

    def run(
        self, seats: Sequence[Seat], jobs: int, private: Sequence[Path], on_gaps: Callable[[list[str]], None]
    ) -> Iterator[Summary]:
        assignment = self.unpacker.assignment
        job = Job(assignment, self.seed, [*private, self.unpacker.scratch, self.output.path], self._grade)
        for seat, answer in run_pool(job, seats, jobs, on_gaps):
            if isinstance(answer, GraderError):
                answer = self._written(seat, error_result(assignment, self.seed, seat.student.id, str(answer)))
            yield answer

    def _grade(self, grader: Grader, seat: Seat) -> Summary:
        return self._written(seat, mark(grader, self.unpacker, seat.student, seat.adjustment, self.due))

    def _written(self, seat: Seat, result: Result) -> Summary:
        result = finished(result, seat.student, seat.adjustment, self.unpacker.assignment)
        self.output.write_student(seat.folder, result)
        return summarise(result, seat.folder)
