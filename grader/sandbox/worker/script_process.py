"""Lets a test start the student's script with `subprocess`, though a worker can start no process.

The script runs in the worker, as under `program.run`, once the test asks for its output or its end.
So all that is typed must be given before that.
"""

import contextlib
import io
import os
import shlex
import subprocess
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.sandbox.worker.requests import SCRIPT
from grader.sandbox.worker.runs import Run, converse
from grader.sandbox.worker.world.folder import as_text
from grader.sandbox.worker.world.terminal import Unended

if TYPE_CHECKING:
    from grader.sandbox.worker.server import Server

_ASKS_FOR_TEXT = ("text", "universal_newlines", "encoding", "errors")
_SIGNS_OF_THE_SHELL = {">", "|", "&&"}


class _Typing(io.BytesIO):
    def close(self) -> None:
        """The script has yet to read it."""

    def write(self, data: Any) -> int:
        return super().write(data.encode() if isinstance(data, str) else data)


class ScriptProcess(subprocess.Popen[Any]):
    """Stands in for `Popen`. It refuses any command but `python FILE ARGUMENTS`."""

    server: "Server"

    def __init__(self, args: Any, bufsize: int = -1, **options: Any) -> None:
        self.args = args
        self.returncode = None
        self.stdin = _Typing()
        self._arguments = _arguments_in(args, self.server.loader.request.main)
        self._options = options
        self._pipes: dict[str, Any] = {}
        if "2>&1" in self._arguments:
            self._arguments.remove("2>&1")
            options["stderr"] = subprocess.STDOUT
        if self._arguments[-2:-1] == ["<"]:
            *self._arguments, _, file = self._arguments
            self.stdin.write(Path(options.get("cwd") or ".", file).read_bytes())
        source = options.get("stdin")
        if hasattr(source, "read"):
            self.stdin.write(source.read())  # type: ignore[union-attr]

    def __getattr__(self, stream: str) -> Any:
        """`stdout` and `stderr`."""
        if stream not in ("stdout", "stderr"):
            raise AttributeError(stream)
        self.wait()
        return self._pipes.get(stream)

    def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
        """Gives the script its last input, and then what it wrote."""
        assert self.stdin
        self.stdin.write(input or b"")
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def wait(self, timeout: float | None = None) -> int:
        """Runs the script, unless that is done. The time limit is the test's."""
        if self.returncode is None:
            self.returncode = 1
            run = self._run()
            self.returncode = run.status
            if self._options.get("stderr") == subprocess.STDOUT:
                run.printed += run.stderr
            self._pass_on("stdout", run.printed)
            self._pass_on("stderr", run.stderr)
        return self.returncode

    poll = wait

    def kill(self) -> None:
        """There is no process to end."""

    terminate = __del__ = kill

    def _run(self) -> Run:
        assert isinstance(self.stdin, _Typing)
        text = as_text(self.stdin.getvalue())
        run = Run(SCRIPT, self._arguments, text, None)
        if run.typed and not text.endswith("\n"):
            run.typed[-1] = Unended(run.typed[-1])
        with contextlib.ExitStack() as undo:
            undo.callback(os.chdir, os.getcwd())
            os.chdir(self._options.get("cwd") or ".")
            try:
                converse(self.server, run, self.server.loader.run_script)
            except Exception:
                run.status, run.stderr = 1, run.stderr + traceback.format_exc()
        return run

    def _pass_on(self, stream: str, text: str) -> None:
        target: Any = self._options.get(stream)
        if target == subprocess.PIPE:
            is_text = any(map(self._options.get, _ASKS_FOR_TEXT))
            self._pipes[stream] = io.StringIO(text) if is_text else io.BytesIO(text.encode())
        elif hasattr(target, "fileno"):
            os.write(target.fileno(), text.encode())
        elif target is None and stream == "stdout":
            os.write(1, text.encode())


def _arguments_in(command: Any, module: str) -> list[str]:
    """What follows the student's file in a command."""
    words = shlex.split(command) if isinstance(command, str) else list(map(str, command))
    for position, word in enumerate(words):
        is_script = os.path.basename(word) in (module, f"{module}.py")
        if is_script and _SIGNS_OF_THE_SHELL.isdisjoint(words):
            return words[position + 1 :]
        if not word.startswith("-") and not os.path.basename(word).lower().startswith("py"):
            break
    raise PermissionError(f"no program can be started here but `python {module}.py`")
