"""The batch runner: a folder held by one run, and workers that make its items."""

import queue
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import filelock

from ..errors import SynMotorError
from .files import read_json
from .workers import Worker

T = TypeVar("T")
Progress = Callable[[int, int], None]  # items done, and items in all
STAGING = ".synmotor-partial"  # files are written here and then renamed: each is whole or absent
_LOCK = ".synmotor-lock"


def manifest_in(folder: Path, name: str, format: str, kind: str) -> dict[str, Any] | None:
    """None for a new or empty folder. Raises for one that holds anything but that `format`."""
    if folder.exists() and not folder.is_dir():
        raise SynMotorError(f"{folder} is a file, not a folder")
    path = folder / name
    found = read_json(path, "restore it, or choose another folder") if path.is_file() else {}
    if found.get("format") == format:
        return found
    if others := sorted({entry.name for entry in folder.glob("*")} - {STAGING, _LOCK}):
        raise SynMotorError(
            f"{folder} is not a SynMotor {kind} and holds other files, such as {others[0]}; "
            "choose a new or empty folder"
        )
    return None


def refuse_differences(folder: Path, differences: Sequence[str]) -> None:
    if differences:
        raise SynMotorError(
            f"{folder} was made with {'; '.join(differences)}. "
            "Use the same again, or choose another folder"
        )


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """No other run can write to it meanwhile, and it has an empty STAGING."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder / _LOCK, blocking=False):
            shutil.rmtree(folder / STAGING, ignore_errors=True)
            (folder / STAGING).mkdir(exist_ok=True)
            try:
                yield
            finally:
                shutil.rmtree(folder / STAGING, ignore_errors=True)
    except filelock.Timeout:
        raise SynMotorError(f"another run is writing to {folder}") from None


def put(folder: Path, name: str, data: bytes) -> None:
    """Into a held folder. A file that has these bytes already is not touched."""
    target, staged = folder / name, folder / STAGING / Path(name).name
    if not target.is_file() or target.read_bytes() != data:
        staged.write_bytes(data)
        target.parent.mkdir(exist_ok=True)
        staged.replace(target)


def run_batch(
    folder: Path,
    items: Sequence[T],
    make: Callable[[Worker, T, Path], None],
    command: Sequence[str],
    processes: int,
    report: Callable[[int], None],
) -> None:
    """`make` gets a free worker, an item and a path to stage it at; `report`, how many are made."""
    processes = min(processes, len(items))
    # Unique, since the workers of a killed run may still be writing their last item.
    prefix = folder.absolute() / STAGING / uuid.uuid4().hex[:8]
    finished: queue.SimpleQueue[tuple[Worker, BaseException | None]] = queue.SimpleQueue()
    waiting, workers, threads = enumerate(items), [], ThreadPoolExecutor(max(processes, 1))

    def start_next(worker: Worker) -> None:
        for number, item in islice(waiting, 1):
            future = threads.submit(make, worker, item, Path(f"{prefix}-{number}"))
            future.add_done_callback(lambda done: finished.put((worker, done.exception())))

    try:
        for number in range(processes):
            workers.append(Worker(command, Path(f"{prefix}-worker-{number}")))
            start_next(workers[-1])
        for made in range(1, len(items) + 1):
            worker, error = finished.get()
            if error:
                raise error
            worker.revive()
            start_next(worker)
            report(made)
    finally:
        for worker in workers:
            worker.kill()
        threads.shutdown()
        for worker in workers:
            worker.close()
