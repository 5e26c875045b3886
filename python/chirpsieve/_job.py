"""Runs the library's jobs on another thread, so that the caller's is free to hear Ctrl-C."""

import logging
import queue
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ._library import TYPES, Column, call_for_table, check, decode, encode, ffi, lib, own
from ._options import Option, as_text, options_of
from ._progress import ProgressLine

Progress = bool | Callable[[float], object]

log = logging.getLogger("chirpsieve")


class Job:
    def __init__(self, command: str, options: Mapping[str, Any]) -> None:
        self._command = self.label = command
        self._borrowed: list[Any] = []
        self.handle = own(lib.chirpsieve_job_create(), lib.chirpsieve_job_destroy)
        for keyword, value in options.items():
            self.set(keyword, value)

    def set(self, keyword: str, value: Any) -> None:
        if value is None:
            return
        option = options_of(self._command).get(keyword.replace("-", "_"), Option(keyword))
        text = as_text(option, value)
        given = ffi.NULL if text is None else encode(text)
        check(lib.chirpsieve_job_set(self.handle, encode(keyword), given))

    def add_strain(self, detector: str, start: float, sample_rate: float, samples: Column) -> None:
        values = ffi.from_buffer(samples)
        self._borrowed.append(values)
        check(
            lib.chirpsieve_job_add_strain(
                self.handle,
                encode(detector),
                start,
                sample_rate,
                TYPES[samples.dtype],
                values,
                len(samples),
            )
        )

    def run(self, function: Any, *arguments: Any, progress: Progress = False) -> dict[str, Column]:
        events: queue.SimpleQueue[str | float | None] = queue.SimpleQueue()
        on_log = ffi.callback(
            "void(void *, const char *)", lambda _, line: events.put(decode(line))
        )
        on_share = ffi.callback("void(void *, double)", lambda _, share: events.put(share))
        self._borrowed += [on_log, on_share]
        lib.chirpsieve_job_on_log(self.handle, on_log, ffi.NULL)
        lib.chirpsieve_job_on_progress(self.handle, on_share if progress else ffi.NULL, ffi.NULL)

        def work() -> dict[str, Column]:
            try:  # Through self, this thread keeps all that the library borrows.
                return call_for_table(function, self.handle, *arguments)
            finally:
                events.put(None)

        with ThreadPoolExecutor(1, "chirpsieve") as worker:
            try:
                result = worker.submit(work)
                self._relay(events, progress)
            finally:
                lib.chirpsieve_job_stop(self.handle)
        return result.result()

    def _relay(self, events: "queue.SimpleQueue[str | float | None]", progress: Progress) -> None:
        line, share = ProgressLine(self.label), 0.0
        try:
            while True:
                try:  # A signal that lands on another thread does not end the wait.
                    event = events.get(timeout=0.1)
                except queue.Empty:
                    pass
                else:
                    if event is None:
                        return
                    if isinstance(event, str):
                        line.clear()
                        text = event.removeprefix("warning: ")
                        log.log(logging.INFO if text == event else logging.WARNING, "%s", text)
                    elif callable(progress):
                        progress(event)
                    else:
                        share = event
                if progress is True:
                    line(share)
        finally:
            line.clear()
