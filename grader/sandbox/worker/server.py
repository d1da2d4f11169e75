"""Answers the judge's requests: to load a submission, and to call it."""

import sys
from _pickle import loads
from _thread import _count as running_threads
from collections.abc import Callable, Iterator
from itertools import islice
from time import process_time
from typing import Any, NoReturn

from grader.sandbox.worker import faults, objects, recording, scripts, tracing, values
from grader.sandbox.worker.channel import Channel
from grader.sandbox.worker.folder import WorkingFolder
from grader.sandbox.worker.keyboard import NothingMoreTyped
from grader.sandbox.worker.loader import Loader
from grader.sandbox.worker.output import Output
from grader.sandbox.worker.recorder import install_recorders
from grader.sandbox.worker.requests import SCRIPT, CallRequest, LoadRequest
from grader.sandbox.worker.simulated_world import SimulatedWorld
from grader.sandbox.worker.stuck import StuckLoops

_RECURSION_LIMIT = 3000
_REPORT_EVERY = 0.02  # CPU seconds; each reply restarts the judge's clock
_MOST_YIELDED = 1000  # items that are taken from an iterator, which may have no end
_CRASH_STATUS = 1

Function = Callable[..., Any]
Fault = dict[str, Any]


class Server:
    """Made once, before any worker is forked, so that each starts with all of it in place."""

    def __init__(self, limits: dict[str, float], scratch: str) -> None:
        self._folder = WorkingFolder(scratch, limits["disk_mb"])
        self._channel = Channel(self._folder.without_path)
        self._output = Output(int(limits["output_kb"] * 1024))
        self._world = SimulatedWorld(self._output, limits["sleep_seconds"], self._abandon)
        self._world.builtins[recording.HOOKS_NAME] = recording.Hooks
        self._loader = Loader(self._world, self._output, self._folder, self._channel)
        self._stuck = StuckLoops(self._loader, self._folder, self._output, self._channel.give_up)
        self._objects = objects.HeldObjects()
        self._keeper: objects.HeldObjects | None = None  # set while a request wants objects kept
        self._request: CallRequest
        self._watcher: Any = None

    def serve(self, requests: int, replies: int) -> None:
        """Answers requests until the judge has gone."""
        self._channel.connect(requests, replies)
        try:
            self._output.install()
        except OSError as error:
            self._channel.send("unable", error.errno)
            return
        self._world.install()
        self._stuck.install()
        self._channel.send("ready")
        for kind, fields in self._channel.requests():
            sys.setrecursionlimit(_RECURSION_LIMIT)
            try:
                if kind == "load":
                    self._load(LoadRequest(**fields))
                elif kind == "reload":
                    self._reload()
                else:
                    self._answer(CallRequest(**fields))
            except MemoryError as error:
                self._channel.give_up(faults.describe(error, self._loader.files))
            except Exception as error:
                self._channel.send("broken", faults.our_own(error))

    def _load(self, request: LoadRequest) -> None:
        self._stuck.ticks = 0
        report = self._loader.load(request)
        self._objects.forget_all(self._loader.namespace)
        self._channel.send("loaded", report)

    def _reload(self) -> None:
        self._stuck.ticks = 0
        self._loader.reload()
        self._objects.forget_all(self._loader.namespace)

    def _answer(self, request: CallRequest) -> None:
        self._request = request
        self._keeper = self._watcher = None
        if request.objects_held is not None:
            self._keeper = self._objects
            self._objects.begin(request.objects_held, request.classes)
        clock = self._world.clock
        was_remembered = clock.is_remembered
        clock.is_remembered = was_remembered or bool(request.objects_held)  # such as a stopwatch
        self._world.reseed(request.seed, request.stuck_draws)
        try:
            self._make_calls(request, self._function_for(request))
        except objects.Unavailable as error:
            self._note_outcome([], None, {"kind": str(error)})
        clock.is_remembered = was_remembered
        self._channel.send_outcomes("done")

    def _function_for(self, request: CallRequest) -> Function:
        function: Any
        if request.name == SCRIPT:
            function = self._loader.run_script
        elif request.target is not None:
            target = self._objects.unpickle(request.target)
            function = objects.doer(request.action, target, request.member)
        else:
            function = self._loader.namespace.get(request.name)
        if request.keywords:
            function = _with_keywords(function, request.keywords)
        if request.lists_iterators:
            function = _listing_iterators(function)
        return function  # type: ignore[no-any-return]

    def _make_calls(self, request: CallRequest, function: Function) -> None:
        reported_at = process_time()
        for arguments, is_last_of_entry in self._arguments_of(request):
            went_well = self._call_once(request, function, arguments)
            if running_threads():  # they would print into later calls, and slow them down
                self._channel.retire()
            if request.stop and not went_well:
                return
            now = process_time()
            if now - reported_at > _REPORT_EVERY or (request.stepwise and is_last_of_entry):
                self._channel.send_outcomes()
                reported_at = now

    def _arguments_of(self, request: CallRequest) -> Iterator[tuple[list[Any], bool]]:
        """The arguments of each call, and whether it is the last of its entry."""
        unpickle: Callable[[bytes], Any] = loads
        if request.needs_stand_ins:
            unpickle = self._objects.unpickle
        if request.linked:  # all calls are then in one pickle
            calls = unpickle(request.calls[0][0])
            install_recorders(calls)
            for arguments in calls:
                yield arguments, True
            return
        for pickled, times in request.calls:
            for left in reversed(range(times)):
                yield unpickle(pickled), left == 0

    def _call_once(self, request: CallRequest, function: Function, arguments: list[Any]) -> bool:
        if request.files is not None:
            self._prepare_folder(request.files)
        self._output.begin()
        self._world.begin(request.typed)
        self._world.clock.begin()
        self._stuck.ticks = 0
        returned = fault = None
        status = 0
        try:
            if request.watch or request.steps:
                returned = tracing.traced(self._tracer(request, arguments), function, arguments)
            else:
                returned = function(*arguments)
        except BaseException as error:
            fault, status = self._fault_and_status(error)
        fault = self._world.interruption or fault
        if not fault and self._output.closed and request.name != SCRIPT:
            fault = {"kind": "closed-output"}
        self._note_outcome(arguments, returned, fault, status)
        return fault is None

    def _prepare_folder(self, files: dict[str, bytes]) -> None:
        if self._request.name == SCRIPT:
            self._world.terminal.close_files()
        if not self._request.keeps_files:
            self._folder.restore()
        for name, content in files.items():
            self._folder.write(name, content)

    def _tracer(self, request: CallRequest, arguments: list[Any]) -> Any:
        files = self._loader.files
        if not request.watch:
            return tracing.step_limiter(files, request.steps)
        announce = None
        if request.watch == "aloud":
            announce = self._channel.send
        details = (files, request.steps, arguments, self._output, self._abandon, announce)
        if request.watch == "recording":
            self._watcher = recording.Recording(*details)
        else:
            self._watcher = tracing.Watcher(*details)
            self._world.builtins["__note_index__"] = self._watcher.note_index
        return self._watcher.trace

    def _fault_and_status(self, error: BaseException) -> tuple[Fault | None, int]:
        fault = faults.describe(error, self._loader.files)
        if isinstance(error, MemoryError):
            self._abandon(fault)
        if isinstance(error, NothingMoreTyped):
            fault.update(kind="input", type="", text=self._world.keyboard.shortage())
        if not isinstance(error, SystemExit):
            return fault, _CRASH_STATUS
        if self._request.name == SCRIPT:
            return None, scripts.exit_status(error)
        return fault, scripts.exit_status(error)

    def _note_outcome(
        self, arguments: list[Any], returned: Any, fault: Fault | None, status: int = 0
    ) -> None:
        """Writes [arguments, returned, conversation, fault, events, status, changed files].

        Most calls need only the short form, [arguments, returned, printed].
        """
        keeper = self._keeper
        result = values.to_json(returned, keeper)
        after = ",".join([values.to_packed_json(argument, keeper) for argument in arguments])
        conversation = self._output.finish()
        files = self._request.files
        if not (fault or status or self._watcher) and files is None and not self._request.typed:
            printed = '""'
            if conversation:
                printed = values.dumps(conversation[0][1])
            self._channel.outcomes.append(f"[[{after}],{result},{printed}]")
            return
        events, changes = [], []
        if self._watcher:
            events = self._watcher.events
        if files is not None:
            self._world.terminal.flush_files()
            changes = self._folder.changes(files)
        rest = values.dumps([conversation, values.plain(fault), events, status, changes])
        self._channel.outcomes.append(f"[[{after}],{result},{rest[1:]}")

    def _abandon(self, fault: Fault) -> NoReturn:
        """Reports and ends the process, for code that no exception can be trusted to stop."""
        sys.settrace(None)
        if self._loader.is_loading:
            self._channel.give_up(fault)
        self._note_outcome([], None, fault, _CRASH_STATUS)
        self._channel.retire()


def _with_keywords(function: Function, names: list[str]) -> Function:
    """A function that passes on its last arguments by name."""

    def call(*arguments: Any) -> Any:
        named = dict(zip(names, arguments[-len(names) :], strict=True))
        return function(*arguments[: -len(names)], **named)

    return call


def _listing_iterators(function: Function) -> Function:
    """A function that runs a returned iterator as part of the call."""

    def call(*arguments: Any) -> Any:
        returned = function(*arguments)
        if isinstance(returned, Iterator):
            return values.Yielded(islice(returned, _MOST_YIELDED))
        return returned

    return call
