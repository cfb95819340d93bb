"""`synmotor generate`, `join`, `check`, `report` and `export`"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from ..dataset import (
    check,
    export_data_set,
    generate,
    join,
    read_settings,
    read_table,
    write_report,
)
from ..dataset.batch import Spread
from ..dataset.generate import Run
from ..dataset.layouts import CLOUDS, FORMAT
from ..dataset.settings import PRESET
from ..scene.look import ImageRanges
from .parsing import add_flag, add_flags, given, progress_bar

_IMAGE_FLAGS = ("renderer", "quality", "image_width")


def _add_folder(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT", help="The data set's folder")


def _generate(arguments: Namespace) -> None:
    settings = read_settings(arguments.config, arguments.preset)
    chosen = {name: value for name in _IMAGE_FLAGS if (value := vars(arguments)[name]) is not None}
    settings = replace(settings, image=replace(settings.image, **chosen))
    table = read_table(arguments.from_table) if arguments.from_table else None
    for note in table.notes if table else ():
        print(f"note: {note}", file=sys.stderr)
    with progress_bar() as progress:
        run = given(arguments, Run) | given(arguments, Spread)
        made = generate(arguments.out, settings=settings, table=table, progress=progress, **run)
    print(f"{arguments.out}: {made} samples made, {progress.bar.total - made} were there already")


def add_generate(parser: ArgumentParser) -> None:
    """Make a data set, or finish or extend one"""
    _add_folder(parser)
    add_flags(parser, Run)
    for name in "shard", "ray":
        add_flag(parser, name, Spread.declared()[name])
    add_flag(parser, "preset", PRESET)
    for name in _IMAGE_FLAGS:
        add_flag(parser, name, ImageRanges.declared()[name])
    parser.add_argument("--config", type=Path, metavar="TOML", help="A settings file")
    parser.add_argument(
        "--from-table", type=Path, metavar="CSV",
        help="Take the motors from an attribute table; all of its rows, unless --count is given",
    )  # fmt: skip
    parser.set_defaults(action=_generate)


def _join(arguments: Namespace) -> None:
    with progress_bar() as progress:
        count = join(arguments.out, arguments.shards, progress)
    print(f"{arguments.out}: {count} samples or objects")


def add_join(parser: ArgumentParser) -> None:
    """Copy shards from folders of their own into one data set, or one set of views"""
    _add_folder(parser)
    parser.add_argument("shards", type=Path, nargs="+", metavar="SHARD", help="A shard's folder")
    parser.set_defaults(action=_join)


def _check(arguments: Namespace) -> int:
    with progress_bar() as progress:
        problems = check(arguments.out, progress)
    verdict = f"{len(problems)} problems" if problems else "whole and right"
    print(*problems, f"{arguments.out}: {progress.bar.total} samples, {verdict}", sep="\n")
    return 1 if problems else 0


def add_check(parser: ArgumentParser) -> None:
    """Check a data set's files, labels and tables, and name what is wrong"""
    _add_folder(parser)
    parser.set_defaults(action=_check)


def add_report(parser: ArgumentParser) -> None:
    """Write one offline HTML page about a data set"""
    _add_folder(parser)
    parser.add_argument("--page", type=Path, metavar="HTML", help="Instead of OUT/report.html")
    parser.set_defaults(action=lambda arguments: print(write_report(arguments.out, arguments.page)))


def _export(arguments: Namespace) -> None:
    with progress_bar() as progress:
        count = export_data_set(
            arguments.out,
            arguments.dest,
            arguments.format or FORMAT.default,
            arguments.clouds,
            progress,
        )
    print(f"{arguments.dest}: {count} samples written")


def add_export(parser: ArgumentParser) -> None:
    """Write a data set in a layout that another tool reads"""
    _add_folder(parser)
    parser.add_argument("dest", type=Path, metavar="DEST", help="A new or empty folder")
    add_flag(parser, "format", FORMAT)
    add_flag(parser, "clouds", CLOUDS)
    parser.set_defaults(action=_export)
