"""Ctrl+C in training. Raised inside a queue, it can leave the curves' writer asleep for minutes."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class CtrlC:
    """The first is held back until `check`; a second one is not."""

    def __init__(self) -> None:
        self._pressed = self._at_once = False

    def _handle(self, *_: object) -> None:
        if self._pressed or self._at_once:
            raise KeyboardInterrupt
        self._pressed = True

    def check(self) -> None:
        if self._pressed:
            raise KeyboardInterrupt

    @contextmanager
    def held_back(self) -> Iterator[None]:
        """Unless the program has a handler of its own."""
        in_main = threading.current_thread() is threading.main_thread()
        if not in_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        signal.signal(signal.SIGINT, self._handle)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    @contextmanager
    def let_through(self) -> Iterator[None]:
        """For long work that holds no lock."""
        self._at_once = True
        try:
            self.check()
            yield
        finally:
            self._at_once = False
