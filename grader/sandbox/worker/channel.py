"""The worker's end of the line to the judge. Each reply is one line of JSON: [kind, content]."""

import sys
from collections.abc import Callable, Iterator
from io import BufferedReader, FileIO
from marshal import loads
from os import _exit, write
from typing import Any, NoReturn

from grader.sandbox import values
from grader.sandbox.worker.requests import HEADER_BYTES


class Channel:
    """Requests are trusted, and marshalled. Outcomes are gathered, and sent several at a time."""

    def __init__(self, tidy: Callable[[str], str]) -> None:
        self._tidy = tidy
        self.descriptors = (-1, -1)  # to read from, and to write to
        self.outcomes: list[str] = []  # as JSON, not yet sent

    def requests(self) -> Iterator[tuple[str, list[Any]]]:
        """The kind and the fields of each request, until the judge has gone."""
        stream = BufferedReader(FileIO(self.descriptors[0], closefd=False))
        while header := stream.read(HEADER_BYTES):
            yield loads(stream.read(int.from_bytes(header, "big")))

    def send(self, kind: str, content: Any = None) -> None:
        """Sends one reply."""
        self._write(f'["{kind}",{values.to_json(content)}]')

    def send_outcomes(self, kind: str = "some") -> None:
        """Sends the outcomes so far: as "some", or as the last, "done" or "retired"."""
        if self.outcomes or kind != "some":
            self._write(f'["{kind}",[{",".join(self.outcomes)}]]')
            self.outcomes.clear()

    def retire(self) -> NoReturn:
        """Sends the outcomes so far and ends the process. The judge goes on in a new one."""
        self.send_outcomes("retired")
        _exit(0)

    def give_up(self, fault: dict[str, Any]) -> NoReturn:
        """Ends the process, and blames the statement or the call that was running."""
        sys.settrace(None)
        self.send_outcomes()
        self.send("abandoned", fault)
        _exit(0)

    def _write(self, line: str) -> None:
        data = self._tidy(line).encode() + b"\n"
        while data:
            data = data[write(self.descriptors[1], data) :]
