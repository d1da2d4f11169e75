"""A clock that does not wait for `sleep`. For tests it is otherwise the real one.

For calls that are judged outside, it reads the same on every run, and serves three uses at once. A
time-out within a call sees only microseconds pass. A seed taken from it differs from call to call,
as for a person who runs the program again. A loop that waits for it gets there in a moment.
"""

import datetime
import gc
import os
import random
import sys
import time
from _thread import _count as running_threads
from collections.abc import Callable
from functools import partial
from typing import Any

if sys.platform != "win32":
    from signal import ITIMER_REAL, getitimer, setitimer

_EPOCH = 1_700_000_000  # a day in 2023
_SECONDS_OF_STARTS = 100_000_000  # a seed picks a start within about three years
_UPTIME = 1000  # where `monotonic` and `perf_counter` stand at the epoch
_TICK = 5e-6  # the mean step from one reading to the next
_READINGS_AT_FIRST_PACE = 100_000  # in one call; more than that is taken for waiting
_HASTE = 1 + 1 / 50_000  # each later step is this much longer: 300 s pass in 420,000 readings
_LEAST_PAUSE, _MOST_PAUSE = 1, 10  # seconds between two calls
_FIRST_SKIP, _LONGEST_SKIP = 0.001, 1  # seconds, for code that waits for a new seed
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_real_time, _real_sleep = time.time, time.sleep


class Clock:
    """Takes the place of the clocks in `time` and `datetime`.

    `give_up` stops a call that asks to sleep for longer than `most_sleep` in all.
    """

    def __init__(
        self, chance: random.Random, most_sleep: float, give_up: Callable[[], Any]
    ) -> None:
        self._chance = chance
        self._most_sleep = most_sleep
        self._give_up = give_up
        self._slept = 0.0
        self._now = float(_EPOCH)
        self._tick = _TICK
        self._readings = 0
        self._last_seed: object = None
        self._skip = _FIRST_SKIP
        self._skipped = 0.0  # seconds of sleep, by which the real clock is put forward
        self.is_real = False
        self.is_remembered = False  # student code may be timing something from call to call
        self._install()

    def set(self, seed: int) -> None:
        """Moves to a moment that depends on the seed alone, unless the time is remembered."""
        if not self.is_remembered:
            self._now = float(_EPOCH + seed % _SECONDS_OF_STARTS)
            self._readings = 0

    def end_load(self) -> None:
        """Top-level code that has read the clock may have started a time-out."""
        self.is_remembered = self._readings > 0
        cancel_alarm()

    def begin(self) -> None:
        """Starts a call. Seconds have passed since the last, unless that could end a time-out."""
        self._slept = 0.0
        if not self._readings:
            return
        if self._last_seed is not None or not self.is_remembered:
            self._now += self._chance.uniform(_LEAST_PAUSE, _MOST_PAUSE)
        self._readings, self._tick, self._last_seed = 0, _TICK, None

    def note_seed(self, seed: object) -> None:
        """Code that takes the same seed from the clock again is waiting for the next one."""
        if not self._readings or type(seed) not in (int, float, str):
            return
        if seed == self._last_seed:
            self._now += self._skip
            self._skip = min(2 * self._skip, _LONGEST_SKIP)
        else:
            self._skip = _FIRST_SKIP
        self._last_seed = seed

    def _install(self) -> None:
        """Replaces each way to read the time of day or to measure time that has passed."""
        replaced = vars(time)
        replaced["sleep"] = self._sleep
        for name in ("time", "monotonic", "perf_counter"):
            zero = 0 if name == "time" else _EPOCH - _UPTIME
            replaced[name] = self._reader(replaced[name], zero, float, 1)
            replaced[f"{name}_ns"] = self._reader(replaced[f"{name}_ns"], zero, int, 10**9)
        for name in ("localtime", "gmtime", "ctime"):
            replaced[name] = staticmethod(partial(self._convert, replaced[name]))
        strftime, asctime, localtime = time.strftime, time.asctime, time.localtime
        replaced["strftime"] = staticmethod(lambda form, at=None: strftime(form, at or localtime()))
        replaced["asctime"] = staticmethod(lambda at=None: asctime(at or localtime()))
        _set_datetime_by(self._read)

    def _read(self) -> float:
        if self.is_real:
            return _real_time() + self._skipped
        self._readings += 1
        if self._readings > _READINGS_AT_FIRST_PACE:
            self._tick *= _HASTE
        self._now += self._tick * (0.5 + self._chance.random())
        return self._now

    def _sleep(self, seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        self._slept += seconds
        if self._slept > self._most_sleep:
            self._give_up()
        if can_be_woken():
            _real_sleep(seconds)
        else:
            self._skipped += seconds
        self._now += seconds

    def _convert(self, convert: Callable[[float], Any], seconds: float | None = None) -> Any:
        return convert(self._read() if seconds is None else seconds)

    def _reader(self, real: Callable[[], Any], zero: int, kind: type, per_second: int) -> Any:
        def read() -> Any:
            if self.is_real:
                return real() + kind(self._skipped * per_second)
            # Threads, queues and asyncio really wait, so they need a real stopwatch.
            if zero and sys._getframe(1).f_code.co_filename.startswith(_STANDARD_LIBRARY):
                return real()
            last_digits = self._chance.randrange(1000) if kind is int else 0
            return kind((self._read() - zero) * per_second) + last_digits

        return staticmethod(read)  # like the real one, it takes no `self` when kept in a class


def can_be_woken() -> bool:
    """Whether another thread or an alarm may change things while this thread waits."""
    if sys.platform != "win32" and getitimer(ITIMER_REAL)[0]:
        return True
    return running_threads() > 0


def cancel_alarm() -> None:
    """One that was left set would ring in whichever code was running then."""
    if sys.platform != "win32":
        setitimer(ITIMER_REAL, 0)


def _set_datetime_by(read: Callable[[], float]) -> None:
    """Changes the class itself, since a subclass in its place would be told from the real one."""

    def now(kind: Any, tz: Any = None) -> Any:
        return kind.fromtimestamp(read(), tz)

    def utcnow(kind: Any) -> Any:
        return now(kind, datetime.timezone.utc).replace(tzinfo=None)

    (members,) = gc.get_referents(vars(datetime.datetime))
    members.update(now=classmethod(now), utcnow=classmethod(utcnow))
    sys._clear_type_cache()  # Python may remember where the old ones were
