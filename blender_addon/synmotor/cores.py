"""How many cores there are, and threads for work that lets go of Python's lock."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

BLOCK = 1 << 15  # rows at a time: their arrays stay in the processor's cache


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_blocks(count: int, work: Callable[[slice], object], size: int = BLOCK) -> None:
    """Call `work` on consecutive slices of `count` rows, in any order, on all cores."""
    blocks = [slice(start, start + size) for start in range(0, count, size)]
    # A data set's workers fill the cores between them.
    threads = 1 if os.environ.get("OMP_NUM_THREADS") == "1" else min(available_cores(), len(blocks))
    if threads <= 1:
        list(map(work, blocks))
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, blocks))
