"""Calls of one function that go to a worker together, and how they are put into a request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.errors import GraderError
from grader.sandbox.packing import Packer
from grader.sandbox.scratch import is_inside
from grader.sandbox.worker.requests import CallRequest


@dataclass(frozen=True)
class Batch:
    """Calls of one function, each as (arguments, how many times). The options hold for them all."""

    name: str
    calls: Sequence[tuple[Sequence[Any], int]]
    seed: int
    cpu_seconds: float
    steps: int = 0  # lines that one call may run; 0 for no limit
    watch: str = ""  # "quietly" notes events, "aloud" also sends each line, "recording" is a replay
    linked: bool = False  # the calls share their argument objects instead of getting copies
    stop: bool = True  # at the first fault
    stepwise: bool = False  # answer after each entry: slower, but a lost worker shows where it was
    stuck_draws: int = 0  # so many draws of chance fall at the bottom of their range

    keywords: Mapping[str, Any] = field(default_factory=dict)
    typed: Sequence[str] | None = None  # None: nobody is at the keyboard
    # With files, even none, each call starts from the folder as it was given, with these added,
    # and its outcome lists the folder. None leaves the folder alone.
    files: Mapping[str, str | bytes] | None = None
    keeps_files: bool = False  # a call finds what the last one left in the folder
    lists_iterators: bool = False  # a returned iterator is run, and comes back as `Yielded`

    # How many objects the check has so far. With a number, further ones stay in the worker and
    # come back as `Held`. With None they come back as `Opaque`.
    objects_held: int | None = None
    classes: Sequence[str] = ()  # the assignment's; their objects are never copied
    target: object = None  # the object or class that `action` concerns
    action: str = ""  # "method", or the name of an operator or of a built-in function
    member: str = ""  # the method's name

    def each_call(self) -> list[Sequence[Any]]:
        """The arguments of every call, with the repeats written out."""
        calls: list[Sequence[Any]] = []
        for arguments, times in self.calls:
            calls += [arguments] * times
        return calls

    def file_contents(self) -> dict[str, bytes]:
        """The added files as they are written to disk."""
        contents = {}
        for name, content in (self.files or {}).items():
            if not is_inside(name):
                raise GraderError(f"A check gives the file {name!r}, which is not a plain name.")
            if isinstance(content, str):
                content = content.encode("utf-8", "replace")
            if not isinstance(content, bytes):
                raise GraderError(f"A check gives the file {name!r} a content that is not text.")
            contents[name] = content
        return contents

    def as_request(self, packages: Sequence[str]) -> CallRequest:
        """What is sent. Raises `Unsendable` for an argument that cannot be."""
        packer = Packer(packages)
        named = list(self.keywords.values())
        if self.linked:
            together = [[*arguments, *named] for arguments in self.each_call()]
            calls = [(packer.pack(together), 1)]
        else:
            calls = [(packer.pack([*arguments, *named]), times) for arguments, times in self.calls]
        target = typed = files = None
        if self.target is not None:
            target = packer.pack(self.target)
        if self.typed is not None:
            typed = list(self.typed)
        if self.files is not None:
            files = self.file_contents()
        return CallRequest(
            name=self.name,
            calls=calls,
            needs_stand_ins=packer.used_stand_ins,
            keywords=list(self.keywords),
            target=target,
            action=self.action,
            member=self.member,
            seed=self.seed,
            steps=self.steps,
            watch=self.watch,
            linked=self.linked,
            stop=self.stop,
            stepwise=self.stepwise,
            stuck_draws=self.stuck_draws,
            typed=typed,
            files=files,
            keeps_files=self.keeps_files,
            objects_held=self.objects_held,
            classes=list(self.classes),
            lists_iterators=self.lists_iterators,
        )
