"""What happens when a check outlasts `backstop_seconds`.

The judge limits student code by itself, so this is always the fault of the kit or of a check. Left
alone, pytest-timeout would fail the test, or on Windows end the whole process.
"""

import _thread
import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any

import pytest

_HAS_ALARM = hasattr(signal, "SIGALRM")
_SIGNAL = getattr(signal, "SIGALRM", signal.SIGABRT)  # on Windows it is only simulated


class BackstopReached(BaseException):
    """Not an `Exception`, so that no `except` in a check swallows it."""


class Backstop:
    """The timer of one check at a time. As a plugin, it is pytest-timeout's timer too."""

    def __init__(self, has_alarm: bool = _HAS_ALARM) -> None:
        self._has_alarm = has_alarm
        self._timer: threading.Timer | None = None
        self._can_interrupt = threading.current_thread() is threading.main_thread()
        if self._can_interrupt:
            signal.signal(_SIGNAL, _interrupt)

    @contextlib.contextmanager
    def timing(self, seconds: float) -> Iterator[None]:
        """Times a check that runs without pytest's hooks."""
        self._start(seconds)
        try:
            yield
        finally:
            self._stop()

    @pytest.hookimpl(tryfirst=True)
    def pytest_timeout_set_timer(self, settings: Any) -> bool:
        """Starts the time of one check."""
        self._start(settings.timeout)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_timeout_cancel_timer(self) -> bool:
        """Stops the time."""
        self._stop()
        return True

    def _start(self, seconds: float) -> None:
        if not self._can_interrupt:
            return
        if self._has_alarm:
            signal.setitimer(signal.ITIMER_REAL, seconds)
        else:
            self._timer = threading.Timer(seconds, _thread.interrupt_main, [_SIGNAL])
            self._timer.daemon = True
            self._timer.start()

    def _stop(self) -> None:
        if self._has_alarm:
            signal.setitimer(signal.ITIMER_REAL, 0)
        elif self._timer:
            self._timer.cancel()


def _interrupt(*_: object) -> None:
    raise BackstopReached
