"""A loop that is provably endless is ended at once, and no loop that would end is cut short."""

import sys

import pytest
from sandbox_kit import messages, one_call_spec, with_body

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no timer on CPU time")

STUCK = {
    "empty": "while True: pass",
    "no-progress": "board, placed = [[0] * 100] * 100, 0\nwhile placed < 1:\n board[0][0] = 9",
    "chance-before-it": "import random\nr = random.random()\nwhile r < 2:\n spot = [r]",
    "cycle": "n = 0\nwhile n != 7:\n n = (n + 2) % 10",
    "printing": "while True:\n print('again')",
    "inner-loop": "row = [1, 2]\nwhile row:\n for item in row:\n  last = item",
    "outer-loop": "for row in range(3):\n col = 0\n while col < 3:\n  row += 0",
    "helper": "def same(n): return abs(n)\nn = 1\nwhile n:\n n = same(n)",
    "object": "class Node:\n def __init__(s): s.next = s\nn = Node()\nwhile n:\n n = n.next",
    "queue": "import collections\nq = collections.deque([1])\nwhile q:\n q.append(q.popleft())",
    "bare-except": "while True:\n try:\n  1 / 0\n except:\n  pass",
    "growing-total": "i, total = 0, 0\nwhile i < 3:\n total += 1",
    "forgotten-step": "row, i, total = [1], 0, 0\nwhile i < len(row):\n total += row[i]",
    "within-another": "n = 0\nwhile n < 9:\n n += 1\n while n > 1:\n  last = n",
    "around-another": "n = 0\nwhile n < 9:\n k = 0\n while k < 3:\n  k += 1",
}
N = 200_000  # rounds; several looks fall within each of these
ENDING = {
    "second-name": f"a = b = []\nwhile len(a) < {N}:\n b += [0]",
    "second-name-later": f"a, b = [], 0\nwhile len(a) < {N}:\n b = a\n b += [0]\n b = 0",
    "slice": f"a = []\nwhile len(a) < {N}:\n a[len(a):] = [0]",
    "changing-list": f"a, b = [0], [{N}]\nwhile a < b:\n a[0] += 1",
    "ends-by-error": f"go, n = 1, {N}\ntry:\n while go:\n  n -= 1\n  1 / n\nexcept Exception: pass",
    "leaves": f"go, n = 1, 0\nwhile go:\n n += 1\n if n > {N}: break",
    "iterator": f"it = iter([0] * {N})\nwhile next(it, 1) == 0:\n pass",
    "generator": f"it = (0 for _ in range({N}))\nwhile next(it, 1) == 0:\n pass",
    "enumerate": f"it = enumerate([0] * {N})\nwhile next(it, None):\n pass",
    "bound-method": f"take = [1] * {N}\ntake = iter(take).__next__\nwhile 1:\n try: take()\n"
    " except StopIteration: break",
    "outer-for": f"for _ in [0] * {N}:\n while True:\n  break",
    "inner-for": f"n = 0\nwhile n < 1:\n for _ in [0] * {10 * N}:\n  pass\n n = 1",
    "comprehension": f"while [0 for _ in [0] * {10 * N} if _]: pass",
    "called-again": f"def f():\n while True:\n  return\nfor _ in [0] * {N}: f()",
    "closure": f"n = 0\ndef step():\n nonlocal n\n n += 1\n return n < {N}\nwhile step():\n pass",
    "global": f"def step():\n global n\n n += 1\n return n < {N}\nglobals()['n'] = 0\n"
    "while step():\n pass",
    "default": f"def step(n=[0]):\n n[0] += 1\n return n[0] < {N}\nwhile step():\n pass",
    "attribute": f"def f(): pass\nf.n = 0\nwhile f.n < {N}:\n f.n += 1",
    "class": f"class C: n = 0\nwhile C.n < {N}:\n C.n += 1",
    "slots": f"class C: __slots__ = 'n'\nc = C()\nc.n = 0\nwhile c.n < {N}:\n c.n += 1",
    "list-subclass": f"class C(list): pass\nc = C()\nwhile len(c) < {N}:\n c.append(0)",
    "chance": "import random\nwhile random.random() > 1e-6:\n pass",
    "imported-chance": "def f():\n import random\n return random.random()\n"
    "while f() > 1e-5:\n pass",
    "clock": "import time\nend = time.time() + 1\nwhile time.time() < end:\n pass",
    "file": f"import io\nf = io.StringIO('x' * {N})\nwhile f.read(1):\n pass",
    "own-stdout": f"class Out:\n n = 0\n def write(s, t):\n  s.n += 1\n  assert s.n < {N}\n"
    "sys.stdout = Out()\ntry:\n while True:\n  print()\nexcept AssertionError: pass",
    "set-layout": "for _ in range(9000):\n s = set(range(9))\n while True:\n  x = s.pop()\n"
    "  s.add(x)\n  if x == 8: break\n  x = 0",
    "thread": "import threading\ndone = []\n"
    "t = threading.Timer(0.1, done.append, [1])\nt.start()\nwhile not done:\n pass\nt.join()",
}


@pytest.mark.parametrize(("is_judged_outside", "names"), [(False, ["printing"]), (True, STUCK)])
def test_a_loop_that_is_provably_endless_is_ended_early(tmp_path, is_judged_outside, names):
    spec = one_call_spec(tmp_path, is_judged_outside, cpu_seconds=10)
    for name, found in messages({name: with_body(STUCK[name]) for name in names}, spec).items():
        assert list(found) == ["f"] and "would never finish" in found["f"], name


def test_a_loop_with_hidden_progress_runs_to_its_end(tmp_path):
    spec = one_call_spec(tmp_path, is_judged_outside=True, cpu_seconds=10)
    sources = {name: with_body(body) for name, body in ENDING.items()}
    assert messages(sources, spec) == dict.fromkeys(ENDING, {})
