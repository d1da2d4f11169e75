"""Whatever a worker sends as a recording is refused, or makes a replay that can be drawn."""

import copy
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from grader.checks.failure import Failure
from grader.feedback.replay.building import build_replay
from grader.feedback.replay.look import BoardLook, Layout
from grader.feedback.replay.run import Condition, read_run
from grader.reports.html import render_report
from grader.result import Evidence, Grid, Listing, Mistake, Result
from grader.sandbox.replies import Event, Garbled

HONEST = [
    ["variable", "", 0, ["board", "", [["0", "9"]], False, 1]],
    ["variable", "", 0, ["board", "", [["2", "9"]], False, 1]],
    ["step", "a.py", 1, [1, "call", "", 1, 1, ["f"], [0], [], [[0, True, [[0, "1"]]]], 0]],
    [
        "step",
        "a.py",
        2,
        [2, "line", "", 1, 1, ["f"], [1], [[0, "written", [-1, 0], [1, 2]]], [], 1],
    ],
    ["step", "a.py", 2, [3, "return", "None", 1, 1, ["f"], [1], [], [[0, False, [[0, "-1"]]]], 2]],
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
    return build_replay(run, FAILURE, Layout(run.states, look), is_finished, "")


def test_the_honest_recording_is_read():
    replay = replay_from(HONEST, BoardLook(), is_finished=True)
    assert replay.steps[replay.opens_at].written == ((1, 0, 0),)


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
