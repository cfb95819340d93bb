"""The `synmotor` command."""

import argparse
import contextlib
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from tqdm import tqdm

from . import __version__
from .dataset import ExportOptions, export_motor, generate, read_settings, read_table
from .dataset.generate import Run
from .errors import SynMotorError, describe
from .motor import MotorSpec, build_motor
from .params import Param, Params


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SynMotorError(f"{message} (see {self.prog} --help)")


def _typed(declared: Param, text: str) -> Any:
    """Text that is no number stays text, and the parameter's own check then names it."""
    if declared.kind == "subset":
        return text.split(",")
    if declared.kind in ("number", "whole"):
        with contextlib.suppress(ValueError):
            return int(text) if text.lstrip("-").isdigit() else float(text)
    return text


def _add_flags(parser: argparse.ArgumentParser, group: type[Params]) -> None:
    for name, declared in group.declared().items():
        default = declared.default
        shown = ",".join(default) if declared.kind == "subset" else default
        help = f"{declared.help}: {declared.allowed()} (default {shown})".replace("%", "%%")
        how: dict[str, Any] = {"type": lambda text, of=declared: _typed(of, text), "metavar": "X"}
        if declared.kind == "flag":
            how, help = {"action": argparse.BooleanOptionalAction}, declared.help
        parser.add_argument("--" + name.replace("_", "-"), help=help, **how)


def _given(arguments: argparse.Namespace, group: type[Params]) -> dict[str, Any]:
    values = {name: getattr(arguments, name) for name in group.declared()}
    return {name: value for name, value in values.items() if value is not None}


def _generate(arguments: argparse.Namespace) -> None:
    settings = read_settings(arguments.config) if arguments.config else None
    table = read_table(arguments.from_table) if arguments.from_table else None
    for note in table.notes if table else ():
        print(f"note: {note}", file=sys.stderr)
    # tqdm's own lock imports multiprocessing, which holds on to a `blender -P` script's module
    # after Blender has freed it, and Blender then crashes as it quits.
    tqdm.set_lock(threading.RLock())
    with contextlib.ExitStack() as stack:
        bars: list[Any] = []

        def show(done: int, total: int) -> None:
            if not bars:  # not earlier: a refusal is then the only line
                interval = 0.1 if sys.stderr.isatty() else 5
                bar = tqdm(total=total, initial=done, unit="sample", mininterval=interval)
                bars.append(stack.enter_context(bar))
            bars[0].update(done - bars[0].n)

        run = _given(arguments, Run)
        made = generate(arguments.out, settings=settings, table=table, progress=show, **run)
    print(f"{arguments.out}: {made} samples made, {bars[0].total - made} were there already")


def _motor(arguments: argparse.Namespace) -> None:
    options = ExportOptions(**_given(arguments, ExportOptions))
    motor = build_motor(MotorSpec(**_given(arguments, MotorSpec)))
    print(f"{arguments.out}: {len(export_motor(motor, arguments.out, options))} files written")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="synmotor", description="Parametric motors and labelled scans of them.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Any, help: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=help, description=help)
        sub.add_argument("out", type=Path, metavar="OUT", help="The folder to write to")
        sub.set_defaults(action=action)
        return sub

    data_set = command("generate", _generate, "Make a data set, or finish or extend one")
    _add_flags(data_set, Run)
    data_set.add_argument("--config", type=Path, metavar="TOML", help="A settings file")
    data_set.add_argument(
        "--from-table", type=Path, metavar="CSV",
        help="Take the motors from an attribute table; the count is then its rows by default",
    )  # fmt: skip
    motor = command("motor", _motor, "Build one motor and export it")
    _add_flags(motor, ExportOptions)
    _add_flags(motor, MotorSpec)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    try:
        arguments = _parser().parse_args(argv)
        arguments.action(arguments)
    except (SynMotorError, OSError) as error:
        print(f"synmotor: error: {describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("synmotor: stopped; run the same command again to go on", file=sys.stderr)
        return 130
    return 0
