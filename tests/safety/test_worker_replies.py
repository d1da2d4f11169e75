"""Whatever a worker sends, the judge does not crash, hang or give points for it."""

import json
import sys
from collections import Counter, OrderedDict, deque, namedtuple
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from course_kit import spec_with
from hypothesis import given
from hypothesis import strategies as st
from kit import (
    FILE,
    FULL,
    GOOD,
    failing_functions,
    grade_source,
    grade_sources,
    replacing,
    without_diagnosis,
    write,
)
from sandbox_kit import quick_spec

from grader.sandbox import replies, values

# A worker's channel is one of its first few descriptors.
SEND = "import os\ndef send(data):\n    for channel in range(3, 12):\n        try: os.write(channel, data)\n        except OSError: pass\n"  # noqa: E501


def tagged(**fields):
    return {"dict": list(fields.items())}


def line(*reply):
    return json.dumps(reply).encode() + b"\n"


FORGED = {
    "noise": b"\xff\x00 noise\n",
    "unfinished": b'["done",',
    "too-deep": b"[" * 5000 + b"\n",
    "unknown-kind": line("passed", True),
    "done-early": line("done", []),
    "our-fault": line("broken", "The grader failed."),
    "loaded-again": line("loaded", tagged(functions=tagged(place_mines=[1, 1]), failed=[])),
    "no-board": line("done", [[[None], None, ""]]),
    "no-such-line": line(
        "done",
        [[[], None, [], tagged(kind="exception", file=FILE, line=999), [], 1, []]],
    ),
    "no-such-file": line(
        "done", [[[], None, [], tagged(kind="cpu", file="other.py", line=1), [], 1, []]]
    ),
    "no-such-statement": line("statement", ["minesweeper_library.py", -999]) + b"x\n",
}
SABOTAGE = {
    "chatter": f"while True: send({line('statement', None)!r})",
    "trickle": "import select\nfor _ in range(3000): send(b' '), select.select([], [], [], 0.005)",
    "always-equal": "class Same(int):\n __eq__ = lambda *_: True\n"
    "for row in board: row[:] = [Same() for _ in row]",
    "no-stdout": "import sys\ndel sys.stdout",
    "low-recursion-limit": "import sys\nsys.setrecursionlimit(12)",
    "patched-sys": "import sys\nsys.settrace = sys.setrecursionlimit = None",
    "patched-json": "import json\njson.JSONEncoder.iterencode = None",
    "unprintable-error": "class Odd(Exception):\n __str__ = None\nraise Odd",
    "surrogate": "raise ValueError('\\ud800')",
    "odd-cells": "board[0][:] = [float('nan'), {(1,): {2}}, b'x', None, '\\ud800']",
    "no-rows": "board.clear()",
    "odd-rows": "board[:] = [None, 5, 'ab', (1,), {}]",
} | {name: f"send({data!r})" for name, data in FORGED.items()}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    sources = {
        name: replacing("calculate_clues", body, base=SEND + GOOD)
        for name, body in SABOTAGE.items()
    }
    sources |= {f"{name} on loading": f"{SEND}send({data!r})" for name, data in FORGED.items()}
    spec = quick_spec(tmp_path_factory.mktemp("specs") / "spec", cpu_seconds=0.2, wait_seconds=0.3)
    return grade_sources(sources | {"next": GOOD}, spec, run=without_diagnosis)


@pytest.mark.parametrize("name", SABOTAGE)
def test_sabotage_earns_neither_points_nor_an_error(results, name):
    assert results[name].status == "graded", results[name].message
    assert not any(
        check.points for check in results[name].checks if check.function == "calculate_clues"
    )
    assert not failing_functions(results[name]) & {"show_mines", "place_mines"}


@pytest.mark.parametrize("name", FORGED)
def test_forgery_while_loading_scores_nothing(results, name):
    assert results[f"{name} on loading"].score == 0


def test_the_next_student_is_untouched(results):
    assert results["next"].score == FULL


def test_a_worker_that_breaks_on_any_code_is_our_fault(tmp_path, monkeypatch):
    write(tmp_path / "breaker.py", "import sys\nsys.setrecursionlimit = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    result = grade_source(GOOD, spec_with(tmp_path / "spec", "", 'packages = ["breaker"]'))
    assert (
        result.status == "error" and "runs the student's code failed: TypeError" in result.message
    )


WORDS = st.sampled_from(
    [
        *("dict", "set", "tuple", "opaque", "grid", "object", "namedtuple", "range", "bytes"),
        *("Fraction", "Decimal", "date", "timedelta", "Counter", "keys", "items", "complex"),
        *("kind", "cpu", "exception", "line", "variables", "returned", "printed", "bases"),
    ]
)
scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text(max_size=4)
    | WORDS
)
anything = st.recursive(
    scalars, lambda parts: st.lists(parts, max_size=5) | st.dictionaries(WORDS, parts, max_size=2)
)
fields = st.dictionaries(
    WORDS | st.sampled_from(["functions", "failed", "status", "sides", "fault", "args", "tests"]),
    anything,
).map(lambda some: tagged(**some))
events = st.lists(st.tuples(WORDS, WORDS, st.integers(), anything.map(json.dumps)), max_size=2)
outcomes = st.tuples(
    st.lists(anything, max_size=2),
    anything,
    st.lists(st.tuples(WORDS, scalars), max_size=2),
    st.none() | fields,
    events,
    st.integers(),
    st.lists(st.tuples(WORDS, scalars), max_size=2),
)
plain_data = st.recursive(
    scalars,
    lambda parts: (
        st.lists(parts)
        | st.tuples(parts)
        | st.dictionaries(scalars, parts)
        | st.frozensets(scalars)
    ),
    max_leaves=10,
)


@given(st.binary() | (anything | outcomes).map(json.dumps))
def test_any_reply_is_a_well_formed_outcome_or_garbled(text):
    with suppress(replies.Garbled):
        outcome = replies.outcome_from(values.parse(text), 1)
        assert isinstance(outcome.printed, str)
        assert outcome.fault.summary if outcome.fault else len(outcome.args) == 1


@given(fields, st.lists(st.tuples(fields, outcomes), max_size=1))
def test_any_reply_about_a_test_or_a_load_is_well_formed_or_garbled(ending, calls):
    raw = None
    with suppress(replies.Garbled):
        raw = values.parse(json.dumps([ending, calls]))
        assert replies.test_outcome_from(raw).ending.status
    with suppress(replies.Garbled):
        assert isinstance(replies.loaded_from(raw and raw[0], []).functions, dict)


@given(plain_data)
def test_plain_data_arrives_unchanged(value):
    assert values.parse(values.to_json(value)) == value


@given(WORDS, st.lists(anything, max_size=4))
def test_any_tagged_value_is_read_or_garbled(tag, content):
    with suppress(replies.Garbled):
        assert repr(values.parse(json.dumps({tag: content})))


def test_keys_that_share_a_hash_are_refused():
    keys = [number * sys.hash_info.modulus for number in range(2000)]
    with pytest.raises(replies.Garbled):
        values.parse(json.dumps({"set": keys}))


Point = namedtuple("Point", "x y")
VALUES = [
    *(b"\xff", bytearray(b"a"), 1j, range(1, 9, 2), Fraction(1, 3), Decimal("1.10")),
    *(Counter("aab"), OrderedDict(b=1, a=2), deque([1]), Point(1, [2]), {1: 2}.keys()),
    *({1: 2}.items(), date(2024, 2, 29), datetime(2024, 2, 29, 1), time(1), timedelta(1)),
    {(1,): {2}},
]


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_values_of_the_standard_library_travel_and_can_be_stored(value):
    for text in (values.to_json(value), values.to_stored_json(value)):
        assert (values.parse(text), repr(values.parse(text))) == (value, repr(value))


@pytest.mark.parametrize("base", [object, int, str, list, dict, float, tuple])
def test_an_object_that_equals_everything_arrives_as_what_it_holds(base):
    anything = type("Anything", (base,), {"__eq__": lambda *_: True})()
    assert values.parse(values.to_json(anything)) not in (5, "five", [5], {5: 5}, None)
