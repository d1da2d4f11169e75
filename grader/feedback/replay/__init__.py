"""Records the student's own code on a failing input, so that the report can step through it."""
