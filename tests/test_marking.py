from kit import FILE, FULL, GOOD, ROOT, grade_sources


def test_the_starter_scores_nothing_and_the_solution_everything():
    results = grade_sources({"starter": (ROOT / "starter/library" / FILE).read_text(), "solution": GOOD})
    assert [(result.score, result.max_score) for result in results.values()] == [(0, 20), (FULL, 20)]
