"""The checks of `neighbors`. Each docstring is the label that students see; the points are in assignment.toml."""

from grader.minesweeper.checks import CountsByColumn, Uncovering

counts, digs = CountsByColumn(), Uncovering()


def test_count_interior(student):
    """Counts inside the board"""
    counts.check_region(student.count_neighbors, "interior")


def test_count_edges(student):
    """Counts along the edges"""
    counts.check_region(student.count_neighbors, "edge")


def test_count_corners(student):
    """Counts in the corners"""
    counts.check_region(student.count_neighbors, "corner")


def test_count_shapes(student):
    """Boards of other shapes, down to one square"""
    counts.check_shapes(student.count_neighbors, "thin", "oblong")


def test_count_mines_unchanged(student):
    """Leaves mines as it was"""
    counts.check_mines_kept(student.count_neighbors)


def test_uncover_spreads(student):
    """Uncovering spreads from zeros, and stops at marks"""
    digs.check(student.uncover)
