"""How the benchmarks time work, and start the commands."""

import contextlib
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import psutil

T = TypeVar("T")
SEED = 123  # of no set that a network or a setting was tuned on
SYNMOTOR = (sys.executable, "-m", "synmotor")
BLENDER = shutil.which("blender", path=os.defpath)
_SCRIPTS = Path(__file__).resolve().parents[1] / "blensor_scripts"


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of all its processes together, without mapped files


class Comparison(NamedTuple):
    work: str
    seconds: float
    peer: str
    peer_seconds: float


class Given(NamedTuple):
    """What a comparison may need. One whose input is None is left out, or takes another."""

    folder: Path  # empty, for its files
    motorfactory: Path | None
    modelnet: Path | None
    detector: Path | None


def ml(command: str) -> tuple[str, ...]:
    return sys.executable, "-m", f"synmotor_ml.{command}"


def in_blender(script: Path | str) -> tuple[object, ...]:
    """Debian's Blender finds its Python through PATH, and trusts PWD over its real folder."""
    start = "env", "-u", "PWD", f"PATH={os.defpath}", BLENDER, "-b", "--factory-startup"
    return *start, "-P", _SCRIPTS / script, "--"


def run(*command: object) -> str:
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return done.stdout


def best_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    best = math.inf
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return best


def median_seconds(work: Callable[[T], object], inputs: Sequence[T]) -> float:
    """After the first input, once, to warm up."""
    work(inputs[0])
    return statistics.median(best_seconds(partial(work, each)) for each in inputs)


def _own_megabytes(process: psutil.Process) -> float:
    with contextlib.suppress(psutil.Error):
        memory = process.memory_info()
        return float(memory.rss - memory.shared) / 1e6
    return 0


def cost_of(*command: object) -> Cost:
    start, peak = time.perf_counter(), 0.0
    with tempfile.TemporaryFile("w+") as printed:
        process = psutil.Popen([*map(str, command)], stdout=printed, stderr=printed)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = process, *process.children(recursive=True)
                peak = max(peak, sum(map(_own_megabytes, family)))
            time.sleep(0.05)
        if process.returncode:
            printed.seek(0)
            raise RuntimeError(f"{command} failed:\n{printed.read()}")
    return Cost(time.perf_counter() - start, peak)
