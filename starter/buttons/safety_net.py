"""Runs your code for the game, and turns a crash or an endless loop into a message.

You do not need to read or change this file.
"""

import os
import sys
import threading
import time
import traceback

SECONDS = 5
DEEPEST_RECURSION = 10_000  # several calls for every square of the largest board
STACK_BYTES = 64 * 1024 * 1024


class Problem(Exception):
    """Something that the player should be told."""


def run(your_file, function, *arguments):
    """Return function(*arguments). If that fails, raise a Problem that names the line of your_file."""
    outcome = {}
    deadline = time.process_time() + SECONDS

    def watch_the_clock(frame, event, argument):
        if time.process_time() > deadline:
            raise TimeoutError(f"still running after {SECONDS} seconds. Is this an endless loop?")
        return watch_the_clock

    def work():
        if sys.gettrace() is None:  # otherwise a debugger is at work
            sys.settrace(watch_the_clock)
        try:
            outcome["answer"] = function(*arguments)
        except BaseException as error:
            outcome["error"] = error

    # Deep recursion needs more stack than Windows gives a program, and only a new thread can ask for more.
    sys.setrecursionlimit(DEEPEST_RECURSION)
    threading.stack_size(STACK_BYTES)
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join()
    if "error" in outcome:
        raise Problem(describe(outcome["error"], your_file))
    return outcome["answer"]


def describe(error, your_file):
    """Say what went wrong, and on which line."""
    kind = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        code = (error.text or "").strip()
        return f"{os.path.basename(error.filename)}, line {error.lineno}: {code}\n{kind}: {error.msg}"
    what = "Your code ended the program." if isinstance(error, SystemExit) else f"{kind}: {str(error)[:200]}"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if os.path.basename(frame.filename) == your_file:
            return f"{your_file}, line {frame.lineno}: {frame.line}\n{what}"
    return f"{your_file}: {what}"
