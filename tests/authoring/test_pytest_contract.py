"""What `pytest_internals` takes from pytest's private API. A new pytest must pass these."""

import pytest
from kit import ROOT, grade_sources, write
from spec_kit import small_spec

from grader.checks import pytest_internals


def test_an_item_that_runs_again_gets_fresh_fixtures(tmp_path):
    spec = small_spec(tmp_path, "")
    fixture = "import pytest\n@pytest.fixture\ndef seen(): return []\n"
    test = "def test_f(student, seen):\n seen.append(student.f(1))\n assert len(seen) == 1"
    write(spec / "checks.py", fixture + test)
    results = grade_sources(dict.fromkeys("ab", "def f(x): return x"), spec)
    assert [result.score for result in results.values()] == [4, 4]


@pytest.mark.parametrize("parametrized", [1])
def test_fixtures_and_parametrized_names_are_known(request, tmp_path, parametrized):
    assert pytest_internals.unknown_fixtures(request.node) == []


def test_approx_keeps_its_tolerance_when_it_is_opened():
    opened = pytest_internals.without_approx({"a": pytest.approx([1.5], abs=0.1)})
    assert repr(opened) == "{'a': [1.5]}"
    assert opened == {"a": [1.55]} and opened != {"a": [1.7]}


def test_no_other_module_imports_the_private_package():
    sources = [path.read_text("utf-8") for path in (ROOT / "grader").rglob("*.py")]
    assert not any("from _pytest" in text or "import _pytest" in text for text in sources)
