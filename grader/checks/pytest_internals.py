"""All that the kit needs of pytest beyond its public API. Contract tests hold pytest to it."""

from typing import Any

import pytest

from grader.checks.tolerance import About, map_leaves

_APPROX = type(pytest.approx(0)).__mro__[-2]  # the base class of all that `approx` gives


def make_runnable_again(item: pytest.Function) -> None:
    """Gives an item a fresh set of fixtures, as pytest does before it runs one a second time."""
    item._initrequest()


def unknown_fixtures(item: pytest.Function) -> list[str]:
    """The parameters of a test that neither a fixture nor `parametrize` supplies."""
    known = {*item._fixtureinfo.name2fixturedefs, "request"}
    return sorted(set(item.fixturenames) - known)


def takes_fixture(item: pytest.Function, name: str, plugin: type) -> bool:
    """Whether a test gets this plugin's fixture, and not a namesake from its own file."""
    definitions = item._fixtureinfo.name2fixturedefs.get(name)
    if not definitions:
        return False
    return isinstance(getattr(definitions[-1].func, "__self__", None), plugin)


def without_approx(value: Any) -> Any:
    """The value with each `approx` in it opened up, so that its numbers are shown plainly."""
    return map_leaves(value, _opened)


def _opened(leaf: Any) -> Any:
    if not isinstance(leaf, _APPROX):
        return leaf
    approx: Any = leaf

    def about(number: Any) -> About:
        alone = pytest.approx(number, rel=approx.rel, abs=approx.abs, nan_ok=approx.nan_ok)
        return About(number, alone.__eq__)

    return map_leaves(approx.expected, about)
