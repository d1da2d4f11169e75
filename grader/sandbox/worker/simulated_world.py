"""What student code finds around it: repeatable chance, a clock, a keyboard and no windows."""

import _thread
import builtins
import contextlib
import os
import random
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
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
_RECURSION_IN_CALLS = 3000  # room for a recursive answer on the largest board of a check
_RECURSION_IN_TESTS = 1120  # Python's usual 1,000, above the frames of the kit and of pytest
USER = "student"


class Interrupted(BaseException):
    """Not an `Exception`, so that a student's `except Exception` lets it through."""


class SimulatedWorld:
    """Replaces the parts of Python that would make a run slow, stuck or unrepeatable."""

    def __init__(
        self, output: Output, sleep_limit: float, abandon: Callable[[dict[str, Any]], NoReturn]
    ) -> None:
        self._output = output
        self._sleep_limit = sleep_limit
        self._abandon = abandon
        self._entropy = random.Random(0)
        self._seed_shared_generator = random.seed
        self._generators: WeakValueDictionary[int, random.Random] = WeakValueDictionary()
        self._stuck_draws = 0  # for the next generator that is seeded
        self._is_seeded_by_code = False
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

    def start_afresh(self, seed: int, is_for_tests: bool) -> None:
        """Gets ready for the student's code to be loaded. Tests get the real time of day."""
        sys.setrecursionlimit(_RECURSION_IN_TESTS if is_for_tests else _RECURSION_IN_CALLS)
        self.terminal.close_files()
        self.clock.is_real = is_for_tests
        self.clock.is_remembered = self._is_seeded_by_code = False
        self.reseed(seed)
        self.begin()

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

    def begin(self, typed: Sequence[str] | None = None) -> None:
        """Starts one call."""
        self._slept, self._interruptions, self.interruption = 0.0, 0, None
        self.keyboard.begin(typed)

    def begin_test(self, seed: int) -> None:
        """Starts one case of a test. It draws the same numbers whatever ran before it."""
        self.begin()
        self._entropy.seed(~seed * 3)
        if not self._is_seeded_by_code:  # then the numbers that follow are the ones it means
            self._seed_shared_generator(seed)

    def follow_replaced_input(self, follows: bool) -> None:
        """Whether to note the lines of an `input` that a test has put in the place of ours."""
        current = self.builtins["input"]
        is_followed = isinstance(current, partial) and current.func == self._input_from
        if is_followed and not follows:
            self.builtins["input"] = current.args[0]
        elif follows and not is_followed and current != self.keyboard.input:
            self.builtins["input"] = partial(self._input_from, current)

    def _input_from(self, replacement: Callable[..., Any], *prompt: object) -> Any:
        line = replacement(*prompt)
        self._output.add_typing(str(line))
        return line

    @contextlib.contextmanager
    def forgiving(self) -> Iterator[None]:
        """What stops a top-level statement in the block is forgotten afterwards."""
        earlier = self._slept, self._interruptions, self.interruption
        self._slept, self._interruptions, self.interruption = 0.0, 0, None
        try:
            yield
        finally:
            self._slept, self._interruptions, self.interruption = earlier

    @contextlib.contextmanager
    def with_typing(self, typed: Sequence[str] | None) -> Iterator[None]:
        """Gives the block a screen and a keyboard of its own, whatever a test has made of them."""
        streams, unread = (sys.stdin, sys.stdout), self.keyboard.set_aside()
        self._output.finish()
        self._output.begin()
        self.keyboard.begin(typed)
        try:
            yield
        finally:
            self._output.finish()
            self.keyboard.resume(*unread)
            sys.stdin, sys.stdout = streams

    @contextlib.contextmanager
    def call_set_aside(self) -> Iterator[None]:
        """Lets other code run in the middle of a call, unseen and with nothing to read."""
        unread = self.keyboard.set_aside()
        self.keyboard.resume(None, [])
        try:
            with contextlib.redirect_stdout(self._output.stream):
                mark = self._output.mark()
                yield
                self._output.forget_since(mark)
        finally:
            self.keyboard.resume(*unread)

    @contextlib.contextmanager
    def as_another_process(self) -> Iterator[None]:
        """Undoes what a script does to Python itself, since the next run would not find that."""
        names, limit = dict(self.builtins), sys.getrecursionlimit()
        chance, was_seeded = random.getstate(), self._is_seeded_by_code
        self._seed_shared_generator(self._entropy.getrandbits(64))
        try:
            yield
        finally:
            self.builtins.clear()
            self.builtins.update(names)
            sys.setrecursionlimit(limit)
            random.setstate(chance)
            self._is_seeded_by_code = was_seeded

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
                self._is_seeded_by_code |= generator is vars(random)["_inst"]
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
