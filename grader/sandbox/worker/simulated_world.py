"""What student code finds around it: repeatable chance, a clock, a keyboard and no windows."""

import _thread
import builtins
import contextlib
import os
import random
import signal
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NoReturn
from weakref import WeakValueDictionary

from grader.sandbox.worker import faults
from grader.sandbox.worker.clock import Clock
from grader.sandbox.worker.keyboard import Keyboard
from grader.sandbox.worker.no_screen import NoScreen
from grader.sandbox.worker.output import Output
from grader.sandbox.worker.programs import refuse_programs
from grader.sandbox.worker.terminal import Terminal

_THREAD_STACK = 2 * 2**20  # stacks count as memory, and the usual size would allow few threads
_MOST_INTERRUPTIONS = 20  # that a bare `except` may swallow before the worker is given up
_NUMPY_SEEDS = 2**32
_STUCK_STEP = 64  # between stuck draws, out of 2**32: just enough that no two floats are equal
USER = "student"


class Interrupted(BaseException):
    """Not an `Exception`, so that a student's `except Exception` lets it through."""


class SimulatedWorld:
    """Replaces the parts of Python that would make a run slow, stuck or unrepeatable."""

    def __init__(
        self, output: Output, sleep_limit: float, abandon: Callable[[dict[str, Any]], NoReturn]
    ) -> None:
        self._sleep_limit = sleep_limit
        self._abandon = abandon
        self._entropy = random.Random(0)
        self._seed_shared_generator = random.seed
        self._generators: WeakValueDictionary[int, random.Random] = WeakValueDictionary()
        self._stuck_draws = 0  # for the next generator that is seeded
        self._slept = 0.0
        self._interruptions = 0
        self.interruption: dict[str, Any] | None = None  # a fault that no `except` can undo
        self.files: frozenset[str] = frozenset()
        self.clock = Clock(self._entropy, self._note_sleep)
        self.keyboard = Keyboard(output, self._interrupt_waiting)
        self.terminal = Terminal(output, self.keyboard)
        # A copy, so that a student who replaces `len` does not break the worker.
        self._builtins_module = ModuleType("builtins")
        self.builtins = vars(self._builtins_module)
        self.builtins.update(vars(builtins))
        self.builtins.update(input=self.keyboard.input, exit=sys.exit, quit=sys.exit)
        self.builtins.update(help=_do_nothing, breakpoint=self._debug)
        self._replace_chance()
        self.clock.install()
        self.terminal.install(self.builtins)
        refuse_programs()
        _thread.stack_size(_THREAD_STACK)
        vars(os)["getlogin"] = _user
        if hasattr(signal, "alarm"):  # a real one would ring in whichever function was running
            vars(signal).update(alarm=_no_alarm, setitimer=_no_timer)

    def install(self) -> None:
        """Makes the changes that would be in the way of the worker's own start."""
        hidden: dict[str, Any] = sys.modules
        hidden["builtins"] = self._builtins_module
        hidden["_tkinter"] = None  # no window may open
        hidden["_wmi"] = None  # `platform` would wait on a Windows service
        sys.meta_path.insert(0, NoScreen())

    def reseed(self, seed: int, stuck_draws: int = 0) -> None:
        """Leaves `random` as `random.seed(seed)` would, and derives all other chance from it.

        The first `stuck_draws` of each generator then fall at the very bottom of their range. Real
        chance may do that too, so only code that counts on luck goes wrong.
        """
        self._stuck_draws = 0
        self._entropy.seed(~seed * 3)  # any other number, so that the two streams differ
        self._seed_shared_generator(seed)
        if not self.clock.is_remembered:
            self.clock.set(seed)
        numpy_random = sys.modules.get("numpy.random")
        if numpy_random:
            numpy_random.seed(seed % _NUMPY_SEEDS)
        if stuck_draws:
            for generator in (vars(random)["_inst"], *self._generators.values()):
                _stick(generator, stuck_draws)
            self._stuck_draws = stuck_draws

    def begin(self, typed: list[str] | None = None) -> None:
        """Starts one call, or one top-level statement."""
        self._slept, self._interruptions, self.interruption = 0.0, 0, None
        self.keyboard.begin(typed)

    @contextlib.contextmanager
    def call_set_aside(self) -> Iterator[None]:
        """Lets other code run in the middle of a call, without using up what the call was given."""
        interruption, unread = self.interruption, self.keyboard.set_aside()
        yield
        self.interruption = interruption
        self.keyboard.resume(*unread)

    def _interrupt(self, kind: str, text: str = "") -> NoReturn:
        if not self.interruption:
            self.interruption = faults.here(kind, self.files) | {"text": text}
        self._interruptions += 1
        if self._interruptions > _MOST_INTERRUPTIONS:
            self._abandon(self.interruption)
        raise Interrupted

    def _interrupt_waiting(self, text: str) -> NoReturn:
        self._interrupt("input", text)

    def _debug(self, *_: object, **__: object) -> NoReturn:
        self._interrupt("input")

    def _note_sleep(self, seconds: float) -> None:
        self._slept += seconds
        if self._slept > self._sleep_limit:
            self._interrupt("sleep")

    def _replace_chance(self) -> None:
        """Feeds `secrets`, `SystemRandom` and a bare `seed()` from the run's seed."""
        real_seed = random.Random.seed

        def seed_repeatably(generator: random.Random, a: Any = None, version: int = 2) -> None:
            if a is None:
                a = self._entropy.getrandbits(64)
            elif generator is not self._entropy:
                self.clock.note_seed(a)
            real_seed(generator, a, version)
            self._generators[id(generator)] = generator
            if self._stuck_draws:  # only once, or code that seeds before each draw would never end
                _stick(generator, self._stuck_draws)
                self._stuck_draws = 0

        random.Random.seed = seed_repeatably  # type: ignore[method-assign,assignment]
        random.seed = vars(random)["_inst"].seed
        os.urandom = vars(random)["_urandom"] = self._entropy.randbytes


def _stick(generator: random.Random, draws: int) -> None:
    """Writes tiny numbers into the table from which a Mersenne Twister takes its next draws."""
    version, (*table, _), gauss = random.Random.getstate(generator)
    for position in range(draws):
        table[position] = _untempered((position + 1) * _STUCK_STEP)
    random.Random.setstate(generator, (version, (*table, 0), gauss))


def _untempered(draw: int) -> int:
    """The entry of the table that comes out as this draw. It undoes the Twister's four shifts."""
    draw ^= draw >> 18
    draw ^= (draw << 15) & 0xEFC60000
    entry = draw
    for _ in range(4):
        entry = draw ^ ((entry << 7) & 0x9D2C5680)
    return entry ^ (entry >> 11) ^ (entry >> 22)


def _do_nothing(*_: object) -> None:
    pass


def _user() -> str:
    return USER


def _no_alarm(seconds: int) -> int:
    return 0


def _no_timer(*_: object) -> tuple[float, float]:
    return 0.0, 0.0
