"""Makes every source of chance depend on the seed alone, unless the code seeds it itself."""

import contextlib
import os
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any
from weakref import WeakValueDictionary

_STUCK_STEP = 64  # between stuck draws, out of 2**32: just enough that no two floats are equal
_SHARED = vars(random)["_inst"]  # the generator behind `random.randint` and the rest
_seed = random.Random.seed


class Chance:
    """Feeds `secrets`, `SystemRandom`, `os.urandom` and a bare `seed()` from `entropy`.

    `on_seed` is told each seed that the code itself gives.
    """

    def __init__(self, entropy: random.Random, on_seed: Callable[[object], None]) -> None:
        self._entropy = entropy
        self._generators: WeakValueDictionary[int, random.Random] = WeakValueDictionary()
        self._stuck_draws = 0  # for the next generator that is seeded
        self.is_seeded_by_code = False

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            if a is None:
                a = entropy.getrandbits(64)
            else:
                on_seed(a)
                self.is_seeded_by_code |= generator is _SHARED
            _seed(generator, a, version)
            self._generators[id(generator)] = generator
            if self._stuck_draws:  # only once, or code that seeds before each draw would never end
                _stick(generator, self._stuck_draws)
                self._stuck_draws = 0

        def setstate(state: Any) -> None:
            self.is_seeded_by_code = True
            _SHARED.setstate(state)

        random.Random.seed = seed  # type: ignore[method-assign,assignment]
        random.seed, random.setstate = _SHARED.seed, setstate
        os.urandom = vars(random)["_urandom"] = entropy.randbytes

    def reseed(self, seed: int, stuck_draws: int = 0) -> None:
        """Leaves `random` as `random.seed(seed)` would, and derives all other chance from it.

        The first `stuck_draws` of each generator then fall at the very bottom of their range. Real
        chance may do that too, so only code that counts on luck goes wrong.
        """
        _seed(self._entropy, ~seed * 3)  # any other number, so that the two streams differ
        _seed(_SHARED, seed)
        self._stuck_draws = stuck_draws
        if stuck_draws:
            for generator in (_SHARED, self._entropy, *self._generators.values()):
                _stick(generator, stuck_draws)
        if numpy := sys.modules.get("numpy.random"):  # it has the same kind of generator
            _, (*table, position), _ = self._entropy.getstate()
            numpy.set_state(("MT19937", table, position))

    def begin_test(self, seed: int) -> None:
        """Has a case draw the same numbers whatever ran before it."""
        _seed(self._entropy, ~seed * 3)
        if not self.is_seeded_by_code:  # then the numbers that follow are the ones it means
            _seed(_SHARED, seed)

    @contextlib.contextmanager
    def apart(self) -> Iterator[None]:
        """Gives the block numbers of its own, as another process would have."""
        state, was_seeded = _SHARED.getstate(), self.is_seeded_by_code
        _seed(_SHARED, self._entropy.getrandbits(64))
        try:
            yield
        finally:
            _SHARED.setstate(state)
            self.is_seeded_by_code = was_seeded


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
