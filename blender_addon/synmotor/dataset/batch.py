"""The batch runner: workers, here or on a cluster, make a folder's items."""

import queue
import uuid
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..cores import available_cores
from ..params import Params, param
from .workers import LocalWorker, Rendering, Worker, WorkerEnded

T = TypeVar("T")
Progress = Callable[[int, int], None]  # items done, and items in all
_MOST_RENDERERS = 4  # by default: each uses every core, and needs its own memory
_TRIES = 3  # for an item whose worker crashes, or whose machine is lost


@dataclass(frozen=True, kw_only=True)
class Spread(Params):
    """Where the work is done changes no byte of it."""

    workers: int = param(
        "whole", 0, "Workers", "Processes at once; 0 is one a core, and 4 at most for images",
        0, 512,
    )  # fmt: skip
    shard: str = param("text", "", "Shard", "Make only part I of N, written I/N")
    ray: str = param("text", "", "Ray", "A Ray cluster's address; its nodes must see the folders")

    def crew(self, rendering: Rendering | None) -> tuple[Callable[[Path], Worker], int]:
        """What starts a worker, given a folder of its own, and how many there may be."""
        if self.ray:
            from .cluster import cluster_crew

            start, places = cluster_crew(self.ray, rendering)
            return start, self.workers or places
        cores = min(available_cores(), _MOST_RENDERERS) if rendering else available_cores()
        return (lambda scratch: LocalWorker(rendering, scratch)), self.workers or cores


def _give_up(item: object, error: WorkerEnded) -> None:
    raise error


def run_batch(
    staging: Path,
    items: Sequence[T],
    make: Callable[[Worker, T, Path], None],
    crew: tuple[Callable[[Path], Worker], int],
    report: Callable[[int], None],
    give_up: Callable[[T, WorkerEnded], None] = _give_up,
) -> None:
    """`make` gets a free worker, an item and a path to stage it at; `report`, how many are done."""
    start_worker, processes = crew[0], min(crew[1], len(items))
    finished: queue.SimpleQueue[tuple[Worker, int, BaseException | None]] = queue.SimpleQueue()
    waiting, crashes, done = deque(range(len(items))), Counter[int](), 0
    workers, threads = [], ThreadPoolExecutor(max(processes, 1))

    def unique() -> Path:
        """The workers of a killed run may still be writing their last item."""
        return staging / uuid.uuid4().hex

    def start_next(worker: Worker) -> None:
        if waiting:
            worker.revive()
            future = threads.submit(make, worker, items[number := waiting.popleft()], unique())
            future.add_done_callback(lambda _: finished.put((worker, number, future.exception())))

    try:
        for _ in range(processes):
            workers.append(start_worker(unique()))
            start_next(workers[-1])
        while done < len(items):
            worker, number, error = finished.get()
            if isinstance(error, WorkerEnded):
                crashes[number] += 1
                if crashes[number] < _TRIES:
                    waiting.appendleft(number)
                    start_next(worker)
                    continue
                give_up(items[number], error)
            elif error:
                raise error
            start_next(worker)
            report(done := done + 1)
    finally:
        for worker in workers:
            worker.kill()
        threads.shutdown()
        for worker in workers:
            worker.close()
