"""A line that shows how far a call has come."""

import sys
import time


class ProgressLine:
    """Appears after a second, on a terminal or in a notebook."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._started = time.monotonic()
        self._visible = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self._shown = ""

    def __call__(self, share: float) -> None:
        seconds = time.monotonic() - self._started
        text = f"{self._label}: {share:4.0%}, {seconds:.0f} s"
        if self._visible and seconds >= 1 and text != self._shown:
            print(f"\r{text}", end="", file=sys.stderr, flush=True)
            self._shown = text

    def clear(self) -> None:
        if self._shown:
            print("\r" + " " * len(self._shown), end="\r", file=sys.stderr, flush=True)
        self._shown = ""
