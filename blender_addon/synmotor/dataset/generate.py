"""Make a data set, or finish or extend one."""

import queue
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from threading import Event

from ..cores import available_cores
from ..errors import SynMotorError
from ..params import MAX_SEED, Params, param
from .folder import Folder
from .sample import OUTPUTS, own_fixture
from .settings import Settings
from .table_motors import Table, read_table
from .workers import Worker

Progress = Callable[[int, int], None]  # samples done, and samples in all


class Cancelled(SynMotorError):
    """The run was stopped on request; what it finished is kept."""


@dataclass(frozen=True, kw_only=True)
class Run(Params):
    count: int = param("whole", 1000, "Samples", "How many samples the set has", 1, 1_000_000)
    seed: int = param("whole", 0, "Seed", "The same seed gives the same samples", 0, MAX_SEED)
    outputs: tuple[str, ...] = param(
        "subset", tuple(OUTPUTS), "Outputs", "What to write for each sample",
        choices={output: output.title() for output in OUTPUTS},
    )  # fmt: skip
    workers: int = param("whole", 0, "Workers", "Processes at once; 0 is one a core", 0, 512)


def generate(
    out: Path | str,
    count: int | None = None,
    seed: int = 0,
    *,
    outputs: Sequence[str] = tuple(OUTPUTS),
    settings: Settings | None = None,
    table: Table | Path | str | None = None,
    workers: int = 0,
    progress: Progress = lambda done, total: None,
    cancel: Event | None = None,
) -> int:
    """Give the first `count` samples of `out` these outputs; returns how many had to be made.

    `count` is 1,000 by default, or with a `table` all of its rows.
    """
    settings = settings or Settings()
    if isinstance(table, Path | str):
        table = read_table(table)
    views = settings.camera.views
    if count is None:
        count = len(table.rows) * views if table else Run.count
    run = Run(count=count, seed=seed, outputs=outputs, workers=workers)  # type: ignore[arg-type]
    if table and run.count > len(table.rows) * views:
        raise SynMotorError(
            f"{table.path} has {len(table.rows)} motors, too few for {run.count} samples"
        )
    own_fixture(settings)  # a bad mesh is refused before the folder is claimed
    motors = table.motors(run.seed, settings) if table else None
    folder = Folder(Path(out), settings, run.seed, motors)
    with folder.claimed(run.count) as listed:
        tasks = {index: folder.lacking(index, run.outputs) for index in range(run.count)}
        # The tables go on listing the samples past `count`, and are made from their records.
        tasks |= {i: folder.lacking(i, ()) for i in range(run.count, listed)}
        tasks = {i: lacks for i, lacks in tasks.items() if lacks or not folder.has_record(i)}
        total = max(run.count, len(tasks))

        def report(made: int) -> None:
            if cancel and cancel.is_set():
                raise Cancelled(f"cancelled with {len(tasks) - made} samples still to make")
            progress(total - len(tasks) + made, total)

        report(0)
        _make(folder, tasks, min(run.workers or available_cores(), len(tasks)), report)
        folder.finish(max(run.count, listed))
    return len(tasks)


def _make(
    folder: Folder, tasks: dict[int, list[str]], processes: int, report: Callable[[int], None]
) -> None:
    # Unique, since the workers of a killed run may still be writing their last sample.
    prefix = uuid.uuid4().hex[:8]
    finished: queue.SimpleQueue[tuple[Worker, BaseException | None]] = queue.SimpleQueue()
    waiting, workers, threads = iter(tasks), [], ThreadPoolExecutor(max(processes, 1))

    def make(worker: Worker, index: int) -> None:
        staged = folder.staging / f"{prefix}-{index}"
        given = folder.table[index // folder.settings.camera.views] if folder.table else None
        worker.write(staged, index, tasks[index], given)
        folder.commit(index, staged)

    def start_next(worker: Worker) -> None:
        for index in islice(waiting, 1):
            future = threads.submit(make, worker, index)
            future.add_done_callback(lambda done: finished.put((worker, done.exception())))

    try:
        for _ in range(processes):
            workers.append(Worker(folder.settings, folder.seed))
            start_next(workers[-1])
        for made in range(1, len(tasks) + 1):
            worker, error = finished.get()
            if error:
                raise error
            start_next(worker)
            report(made)
    finally:
        for worker in workers:
            worker.kill()
        threads.shutdown()
        for worker in workers:
            worker.close()
