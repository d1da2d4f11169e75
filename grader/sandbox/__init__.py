"""Runs student code in another process. `worker/` is that side; the rest is the judge's."""
