"""Prove a data set whole and right, and name what is not."""

import csv
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ..errors import SynMotorError, describe
from ..motor import MotorSpec, attributes_of
from .batch import Progress, Spread, run_batch
from .check_labels import label_problems
from .files import sha256
from .folder import write_listings
from .sample import RECORD
from .sample_folder import REPLACING, sample_folder
from .stored import DataSet, open_data_set
from .tables import sample_id
from .workers import Worker


def _file_problems(folder: Path, record: dict[str, Any]) -> Iterator[str]:
    for name, listed in record["files"].items():
        path = folder / name
        if not path.is_file():
            yield f"{path} is missing"
        elif (size := path.stat().st_size) != listed["bytes"]:
            yield f"{path} is cut off or was changed: {size} bytes, not {listed['bytes']}"
        elif sha256(path) != listed["sha256"]:
            yield f"{path} was changed: its checksum is wrong"


def _record_problems(path: Path, index: int, record: dict[str, Any]) -> Iterator[str]:
    if record["id"] != sample_id(index):
        yield f"{path} belongs to sample {record['id']}"
    stored = record["attributes"]
    rotation = [stored["values"][f"rotation_{axis}_deg"] for axis in "xyz"]
    if asdict(attributes_of(MotorSpec.from_dict(record["spec"]), rotation)) != stored:
        yield f"{path}: its attributes are not those of its spec"


def sample_problems(data: DataSet, index: int) -> list[str]:
    folder = sample_folder(data.path, index)
    try:
        record = data.record(index)
        if REPLACING in record:
            return [f"{folder} is not finished; run `synmotor generate` again to finish it"]
        problems = [
            *_file_problems(folder, record),
            *_record_problems(folder / RECORD, index, record),
        ]
        # Labels are compared with geometry only if the files are the ones that were written.
        return problems or list(label_problems(data, index, record))
    except (SynMotorError, OSError) as error:
        return [describe(error)]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        return [f"{folder / RECORD} is damaged ({type(error).__name__}: {error})"]


def _same(found: str | None, wanted: str) -> bool:
    try:
        return found == wanted or abs(float(found or "") - float(wanted)) < 1e-5
    except ValueError:
        return False


def _listing_problems(path: Path, wanted: Path) -> Iterator[str]:
    if not path.is_file():
        yield f"{path} is missing"
    elif sha256(path) == sha256(wanted):
        return
    elif path.suffix == ".json":
        yield f"{path} is not the samples' annotations; `synmotor generate` writes it anew"
    else:
        with path.open(encoding="utf-8-sig", errors="replace") as found, wanted.open() as true:
            try:
                yield from _table_problems(path, csv.DictReader(found), csv.DictReader(true))
            except csv.Error as error:
                yield f"{path} is damaged ({error})"


def _table_problems(
    path: Path, found: "csv.DictReader[str]", true: "csv.DictReader[str]"
) -> Iterator[str]:
    if found.fieldnames != true.fieldnames:
        yield f"{path} has other columns than a data set's"
        return
    for row, true_row in zip_longest(found, true):
        if row is None or true_row is None or row["id"] != true_row["id"]:
            lacks = true_row and f"has no row for sample {true_row['id']} where it belongs"
            yield f"{path} {lacks or 'has more rows than there are samples'}"
            return
        for column, cell in true_row.items():
            if not _same(row[column], cell):
                yield f"{path}, sample {row['id']}, column {column}: {row[column]}, not {cell}"


def check(path: Path | str, progress: Progress = lambda done, total: None) -> list[str]:
    """What is wrong with the data set, a line each; nothing if it is whole and right."""
    data, found = open_data_set(path), dict[int, list[str]]()
    common = {"data_set": str(data.path)}

    def ask(worker: Worker, index: int, staged: Path) -> None:
        if problems := worker.do("check", f"sample {index}", common | {"index": index}):
            found[index] = problems

    with tempfile.TemporaryDirectory() as scratch:
        # Processes, because building a motor holds Python's lock.
        crew, indices = Spread().crew(None), range(len(data))
        run_batch(Path(scratch), indices, ask, crew, lambda done: progress(done, len(data)))
        problems = [problem for index in sorted(found) for problem in found[index]]
        if (extra := sample_folder(data.path, len(data))).exists():
            problems += [f"{extra} is not in the tables; run `synmotor generate` again to finish"]
        if not any(RECORD in each for each in problems):  # the tables are made from the records
            for name in write_listings(data.path, len(data), data.views, Path(scratch)):
                problems += _listing_problems(data.path / name, Path(scratch, name))
    return problems
