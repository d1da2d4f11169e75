"""Until spec_copy.py imports it from in_handout.py."""

from grader.bundles.in_handout import KEY_FILE

__all__ = ["KEY_FILE"]
