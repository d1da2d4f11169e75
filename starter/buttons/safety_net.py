"""Runs your code for the game, and turns a crash or an endless loop into a message.

You do not need to read or change this file.
"""

import os
import sys
import time
import traceback

SECONDS = 5


class Problem(Exception):
    """Something that the player should be told."""


def run(your_file, action):
    """Return action(). If that fails, raise a Problem that names the line of your_file."""
    deadline = time.process_time() + SECONDS

    def watch_the_clock(frame, event, argument):
        if time.process_time() > deadline:
            raise TimeoutError(f"still running after {SECONDS} seconds. Is this an endless loop?")
        return watch_the_clock

    debugger = sys.gettrace()
    if debugger is None:
        sys.settrace(watch_the_clock)
    try:
        return action()
    except (Exception, SystemExit) as error:
        failure = error
    finally:
        if debugger is None:
            sys.settrace(None)
    raise Problem(describe(failure, your_file))


def describe(error, your_file):
    """Say what went wrong, and on which line."""
    kind = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        code = (error.text or "").strip()
        return f"{os.path.basename(error.filename)}, line {error.lineno}: {code}\n{kind}: {error.msg}"
    what = "Your code ended the program." if isinstance(error, SystemExit) else f"{kind}: {str(error)[:200]}"
    frames = traceback.extract_tb(error.__traceback__)
    yours = [frame for frame in frames if os.path.basename(frame.filename) == your_file]
    if not yours:
        return f"{your_file}: {what}"
    # A runaway recursion can end anywhere, but halfway down is the call that repeats.
    frame = yours[len(yours) // 2] if isinstance(error, RecursionError) else yours[-1]
    return f"{your_file}, line {frame.lineno}: {frame.line}\n{what}"
