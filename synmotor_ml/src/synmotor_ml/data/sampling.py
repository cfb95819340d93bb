"""Choosing rows: of a cloud, of a split, and for an epoch; and keeping those that were read."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.random import Generator

from .motors import Integers

T = TypeVar("T")


def kept(read: Callable[[Any], T], most: int) -> Callable[[Any], T]:
    """With a cache, but not in loaders' processes: they have time, and each would keep one."""
    return read if torch.utils.data.get_worker_info() else lru_cache(most)(read)


def evenly(count: int, most: int | None) -> Integers:
    return np.linspace(0, count - 1, min(count, most or count)).round().astype(np.int64)


def spread_out(count: int, wanted: float, rng: Generator) -> Integers:
    """About `wanted` of `count` rows, evenly but in no pattern that could show in an image."""
    stride = max(count / wanted, 1)
    starts = np.arange(int(count / stride))
    return ((starts + (stride > 1) * rng.random(len(starts))) * stride).astype(np.int64)


class Draws(torch.utils.data.Sampler[tuple[int, int]]):
    """An epoch's samples, spread evenly over the rows. They depend only on `seed()`.

    Each of several processes gets `samples` of them, and no two get the same.
    """

    def __init__(
        self, rows: int, samples: int, seed: Callable[[], list[int]], rank: int, processes: int
    ) -> None:
        self.rows, self.samples, self.seed = rows, samples, seed
        self.rank, self.processes = rank, processes

    def __len__(self) -> int:
        return self.samples

    def __iter__(self) -> Iterator[tuple[int, int]]:
        rng, total = np.random.default_rng(self.seed()), self.samples * self.processes
        rows = rng.permutation(np.resize(rng.permutation(self.rows), total))
        draws = np.stack([rows, rng.integers(2**62, size=total)])[:, self.rank :: self.processes]
        return zip(*draws.tolist(), strict=True)
