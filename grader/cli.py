"""The `minekit` command line: options in, exit status out."""

import argparse
import atexit
import errno
import gc
import importlib
import io
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from pathlib import Path

from grader import DEFAULT_SEED, __version__
from grader.errors import GraderError, UsageError

_WRONG_CALL = 2
_GRADER_FAILED = 3
_INTERRUPTED = 130  # what a shell reports for Ctrl-C
_ALLOCATIONS_PER_COLLECTION = 100_000  # more than importing pytest leaves behind
_MACHINE_TROUBLE = {
    errno.ENOSPC: "the disk is full, or has no room for more files (inodes)",
    errno.EDQUOT: "your disk quota is used up",
    errno.EMFILE: "too many files are open; lower --jobs, or raise the limit with `ulimit -n`",
    errno.ENFILE: "this computer has too many files open",
    errno.EAGAIN: "no more processes can be started; lower --jobs",
    errno.ENOMEM: "this computer is out of memory",
    errno.EROFS: "the drive is read-only",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and gives its exit status."""
    _prepare_process()
    options = _parser().parse_args(arguments)
    try:
        command = importlib.import_module(f"grader.commands.{options.command}")
        return int(command.run(options))
    except UsageError as error:
        return _stop(str(error), _WRONG_CALL)
    except GraderError as error:
        return _stop(str(error), _GRADER_FAILED)
    except OSError as error:
        return _stop(_machine_trouble(error), _GRADER_FAILED)
    except KeyboardInterrupt:
        advice = "Finished results are kept; run the same command to complete them."
        return _stop(f"stopped. {advice}", _INTERRUPTED)
    except Exception:
        traceback.print_exc()
        return _stop("the grader itself failed.", _GRADER_FAILED)


def _prepare_process() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A student's emoji must not stop a cp1252 console.
            stream.reconfigure(errors="backslashreplace")
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # it clears up, as for Ctrl-C
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)  # grading makes many objects, and few cycles
    atexit.register(gc.freeze)  # or the last collections would add a tenth to a `check`


def _stop(message: str, status: int) -> int:
    print(f"minekit: {message}", file=sys.stderr)
    return status


def _machine_trouble(error: OSError) -> str:
    cause = _MACHINE_TROUBLE.get(error.errno or 0) or error.strerror or str(error)
    if error.filename:
        return f"{error.filename}: {cause}."
    return f"{cause}."


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="minekit", description="Check, grade and hand out Python assignments."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose)
        added.add_argument(
            "--assignment", metavar="NAME", help="a bundled assignment, or a spec folder's path"
        )
        return added

    _add_check_options(command("check", "Check one submission and say what to fix first."))
    _add_grade_options(command("grade", "Grade a class."))

    handout = command("handout", "Write the folder that students get.")
    handout.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="a folder, or a name ending in .zip"
    )

    gradescope = command("gradescope", "Write a Gradescope autograder.")
    gradescope.add_argument("--out", type=Path, required=True, metavar="FILE.zip")
    _add_seed(gradescope, "one that no handout reveals")

    play = command("play", "Run the provided program on the starter.")
    play.add_argument("--solution", action="store_true", help="run it as the answer key")

    command("verify", "Prove an assignment against its solution, starter and samples.")

    purpose = "Write a small assignment to start your own from."
    new = commands.add_parser("new", help=purpose, description=purpose)
    new.add_argument("folder", type=Path, metavar="FOLDER")
    new.add_argument(
        "--like", metavar="NAME", help="copy this assignment, such as one that comes with the kit"
    )
    return parser


def _add_check_options(check: argparse.ArgumentParser) -> None:
    add = check.add_argument
    add(
        "path",
        nargs="?",
        type=Path,
        metavar="PATH",
        help="a file, a folder or a zip; or a result.json, to replay that grade",
    )
    add("--out", type=Path, metavar="DIR", help="where the reports go")
    _add_seed(check, f"{DEFAULT_SEED}, as in a handout")
    add("--reveal", action="store_true", help="report hidden checks in full")


def _add_grade_options(grade: argparse.ArgumentParser) -> None:
    add = grade.add_argument
    add("submissions", nargs="?", type=Path, metavar="SUBMISSIONS", help="a folder or an LMS zip")
    add("--out", type=Path, metavar="DIR", help="where the reports go")
    _add_seed(grade, "that of the last run into --out, or one that no handout reveals")
    add("--reveal", action="store_true", help="report hidden checks in full")
    add("--afresh", action="store_true", help="grade unchanged work again too")
    add("--jobs", type=_positive, metavar="N", help="submissions at a time (default: one per core)")
    add("--gradebook", type=Path, metavar="FILE", help="the LMS's gradebook, exported, to fill in")
    add("--column", metavar="TITLE", help="the gradebook's column for this assignment")
    scaling = grade.add_mutually_exclusive_group().add_argument
    scaling("--scale", action="store_const", const="yes", help="scale to that column's maximum")
    scaling(
        "--no-scale",
        action="store_const",
        const="no",
        dest="scale",
        help="enter the points as they are, though the column's maximum differs",
    )
    add(
        "--zero-missing",
        action="store_true",
        help="enter 0 for those with no upload, unless they are excused or not yet due",
    )
    add(
        "--replace-grades",
        action="store_true",
        help="replace grades in the export that the kit did not enter",
    )
    add(
        "--adjustments",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="marks, extensions, scores and comments; give it several times, or name a folder",
    )
    add("--due", metavar="WHEN", help="the deadline: ISO 8601 with an offset or a zone name")


def _add_seed(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--seed", type=int, metavar="N", help=f"chooses the random inputs (default: {default})"
    )


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
