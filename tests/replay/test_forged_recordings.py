"""Whatever a worker sends as a recording is refused, or makes a replay that can be drawn."""

import copy
from dataclasses import replace
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.checks.failure import Failure
from grader.feedback.replay.look import BoardLook
from grader.feedback.replay.record import Recorded
from grader.feedback.replay.steps import Condition, read_run
from grader.reports.html import render_report
from grader.result import Evidence, Grid, Listing, Mistake, Result
from grader.sandbox.replies import Event, Fault, Garbled

WRITE = [1, "written", [-1, 0], [1, 2]]
DECISION = [0, False, [["n", "-1"]]]
HONEST = [
    ["variable", "", 0, ["board", "", [["0", "9"]], False, 1]],
    ["variable", "", 0, ["board", "", [["2", "9"]], False, 1]],
    ["step", "", 0, [1, "call", "a.py", 1, "", 1, 1, ["f"], [0], [], [[0, True, [["n", "1"]]]], 0]],
    ["step", "", 0, [2, "line", "a.py", 2, "", 1, 1, ["f"], [1], [WRITE], [], 1]],
    ["step", "", 0, [3, "return", "a.py", 2, "0", 1, 1, [], [1], [], [DECISION], 2]],
    ["output", "", 0, ["printed", "ab"]],
]
CONDITION = Condition("a.py", 2, "while", "n != 0", ("n",), (("n", "0"),))
FAILURE = Failure("Wrong.", Evidence((Grid("Yours", (("2", "9"),), ((0, 0),)),), "a", "ab"))
RESULT = Result(
    assignment="a",
    title="A",
    student="s",
    status="graded",
    score=0,
    max_score=1,
    listings=(Listing("a.py", "def f(board):\n    board[-1][0] = 2\n"),),
    seed=0,
)
JUNK = st.recursive(
    st.sampled_from([None, True, -1, 0, 1, 2, 3, 10**400, 0.5, "", "call", "missed", "</script>"]),
    st.lists,
    max_leaves=4,
)


def replay_from(events, look, is_finished):
    run = read_run([[Event(*event) for event in events]], {"a.py": 2}, [CONDITION])
    if not run.steps:
        return None
    fault = None if is_finished else Fault("cpu")
    task = SimpleNamespace(board_look=look)
    return Recorded(run, FAILURE.replaced(task=task, fault=fault)).replay()


def test_the_honest_recording_is_read():
    replay = replay_from(HONEST, BoardLook(), is_finished=True)
    assert replay.steps[replay.opens_at].written == ((1, 0, 0),)


@settings(max_examples=300)
@given(st.data(), st.booleans(), st.booleans())
def test_a_forged_part_is_refused_or_harmless(data, column_first, is_finished):
    events = copy.deepcopy(HONEST)
    holder, position = data.draw(st.sampled_from(events)), 3
    while isinstance(holder[position], list) and holder[position] and data.draw(st.integers(0, 5)):
        holder = holder[position]
        position = data.draw(st.integers(0, len(holder) - 1))
    holder[position] = data.draw(JUNK)
    try:
        replay = replay_from(events, BoardLook("9", column_first), is_finished)
    except Garbled:
        return
    mistake = Mistake("odd", "f", "Odd", "Wrong.", replay=replay)
    assert render_report(replace(RESULT, mistakes=(mistake,))).count("</script>") == 2
