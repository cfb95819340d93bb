"""Flags from parameter declarations, progress bars, and errors as one line."""

import argparse
import contextlib
import re
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

from tqdm import tqdm

from ..errors import SynMotorError, describe
from ..params import Param, Params


class Parser(argparse.ArgumentParser):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # So that the list -1,0,2 is a value and not a flag.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise SynMotorError(f"{message} (see {self.prog} --help)")


def add_flag(parser: Any, name: str, declared: Param) -> None:
    """It is None unless given. Lists are written with commas."""
    default = declared.default
    shown = ",".join(map(str, default)) if isinstance(default, tuple) else default
    help = f"{declared.help}: {declared.allowed()}" + (
        f" (default {shown})" if shown not in (None, "") else ""
    )
    how: dict[str, Any] = {"type": declared.from_text, "metavar": "X"}
    if declared.kind == "flag":
        how, help = {"action": argparse.BooleanOptionalAction}, declared.help
    parser.add_argument("--" + name.replace("_", "-"), help=help.replace("%", "%%"), **how)


def add_flags(parser: Any, group: type[Params]) -> None:
    for name, declared in group.declared().items():
        add_flag(parser, name, declared)


def given(arguments: argparse.Namespace, group: type[Params]) -> dict[str, Any]:
    values = {name: getattr(arguments, name) for name in group.declared()}
    return {name: value for name, value in values.items() if value is not None}


class Bar:
    """Shown from its first call on, so that a refusal is the only line."""

    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        if self.bar is None:
            interval = 0.1 if sys.stderr.isatty() else 5
            self.bar = tqdm(total=total, initial=done, unit=self.unit, mininterval=interval)
        self.bar.update(done - self.bar.n)


@contextlib.contextmanager
def progress_bar(unit: str = "sample") -> Iterator[Bar]:
    # tqdm's own lock imports multiprocessing, which holds on to a `blender -P` script's module
    # after Blender has freed it, and Blender then crashes as it quits.
    tqdm.set_lock(threading.RLock())
    progress = Bar(unit)
    try:
        yield progress
    finally:
        if progress.bar is not None:
            progress.bar.close()


def run(parser: Parser, argv: Sequence[str] | None) -> int:
    """Call the `action` that the arguments choose; returns the exit status."""
    try:
        arguments = parser.parse_args(argv)
        return arguments.action(arguments) or 0
    except (SynMotorError, OSError) as error:
        print(f"synmotor: error: {describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("synmotor: stopped; run the same command again to go on", file=sys.stderr)
        return 130
