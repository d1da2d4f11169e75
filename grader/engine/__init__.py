"""Runs the checks: on one submission through pytest, and on a class through a pool."""
