"""A progress bar, drawn only on a terminal."""

import shutil
import time
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

T = TypeVar("T")

_BAR_WIDTH = 30  # characters; the whole line then fits 80 columns
_REDRAW_SECONDS = 0.1  # as often as the eye can follow
# The first students also pay for starting up, so an estimate waits for more time and more students.
_SECONDS_BEFORE_ESTIMATE = 2
_DONE_BEFORE_ESTIMATE = 2


class Progress:
    """Shows how many of `total` students are graded."""

    def __init__(self, total: int, stream: TextIO) -> None:
        self._total = total
        self._stream = stream
        self._started_at = time.monotonic()
        self._drawn_at = self._started_at
        self._drawn_width = 0

    def following(self, items: Iterable[T]) -> Iterator[T]:
        """Yields the items, counting each as one student, and removes the bar at the end."""
        try:
            self._draw(0)
            for done, item in enumerate(items, 1):
                is_stale = time.monotonic() - self._drawn_at > _REDRAW_SECONDS
                if is_stale or done in (1, self._total):
                    self._draw(done)
                yield item
        finally:
            self.clear()

    def clear(self) -> None:
        """Empties the line, so that something else can be printed there."""
        self._show("")

    def _draw(self, done: int) -> None:
        self._drawn_at = time.monotonic()
        bar = "#" * (_BAR_WIDTH * done // max(1, self._total))
        line = f"Grading [{bar:.<{_BAR_WIDTH}}] {done}/{self._total}"
        spent = self._drawn_at - self._started_at
        if spent > _SECONDS_BEFORE_ESTIMATE and done > _DONE_BEFORE_ESTIMATE:
            seconds_left = spent / done * (self._total - done)
            line += f", about {seconds_left:.0f} s left"
        self._show(line)

    def _show(self, line: str) -> None:
        if not self._stream.isatty():
            return
        line = line[: shutil.get_terminal_size().columns - 1]
        self._stream.write(f"\r{line:<{self._drawn_width}}\r")
        self._stream.flush()
        self._drawn_width = len(line)
