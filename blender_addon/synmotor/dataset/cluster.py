"""Workers on the nodes of a Ray cluster. Each runs the same process as a local one does."""

import logging
import os
import socket
import uuid
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from .. import __version__
from ..errors import SynMotorError
from ..motor import GEOMETRY_VERSION
from .workers import LocalWorker, Rendering, Worker, WorkerEnded

try:
    import ray
except ImportError:
    raise SynMotorError("a cluster needs Ray: install the extra synmotor[ray]") from None

_VERSION = f"{__version__} (geometry {GEOMETRY_VERSION})"
_CORES_A_RENDERER, _PATIENCE_S = 4, 10


@lru_cache(maxsize=1)
def _worker_on_this_node(rendering: Rendering | None, staging: Path) -> LocalWorker:
    return LocalWorker(rendering, staging / uuid.uuid4().hex)


def _on_a_node(version: str, rendering: Rendering | None, staging: Path, *job: Any) -> Any:
    """An error of ours is returned, so that it arrives without Ray's traceback."""
    node = f"the node {socket.gethostname()}"
    if version != _VERSION:
        return SynMotorError(f"{node} has SynMotor {_VERSION}, not {version}")
    if not staging.is_dir():
        return SynMotorError(f"{node} cannot see {staging.parents[1]}; use a shared folder")
    try:
        worker = _worker_on_this_node(rendering, staging)
        worker.revive()
        return worker.do(*job)
    except (SynMotorError, OSError) as error:
        return error


class _RayWorker(Worker):
    """One place in the cluster's queue; each of its jobs may run on another node."""

    def __init__(self, task: Any, rendering: Rendering | None, staging: Path) -> None:
        self._task, self._common = task, (_VERSION, rendering, staging)
        self._running: Any = None
        self._killed, self._lock = False, Lock()

    def do(self, job: str, subject: str, task: Mapping[str, object]) -> Any:
        with self._lock:
            if self._killed:
                raise WorkerEnded(f"{subject} was cancelled")
            self._running = self._task.remote(*self._common, job, subject, task)
        try:
            result = ray.get(self._running)
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise WorkerEnded(f"the cluster lost {subject}: {cause}") from None
        if isinstance(result, Exception):
            raise result
        return result

    def kill(self) -> None:
        with self._lock:
            self._killed = True
            if self._running:
                ray.cancel(self._running, force=True)


def _connect(address: str) -> None:
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if address != "auto" and not (host and port.isdigit()):
        raise SynMotorError(f"ray must be HOST:PORT, ray://HOST:PORT or auto, not {address!r}")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        if host:  # Ray itself would go on trying for minutes
            socket.create_connection((host.strip("[]"), int(port)), _PATIENCE_S).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, OverflowError, RuntimeError) as error:
        cause = str(error).strip().splitlines()[0]
        raise SynMotorError(f"no Ray cluster answers at {address}: {cause}") from None


def cluster_crew(address: str, rendering: Rendering | None) -> tuple[Callable[[Path], Worker], int]:
    """A program that is connected already keeps its connection."""
    if not ray.is_initialized():
        _connect(address)
    cores = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    each = max(min(_CORES_A_RENDERER, max(cores)), 1) if rendering else 1
    # The batch runner tries again itself, at a new path.
    task = ray.remote(num_cpus=each, max_retries=0)(_on_a_node)
    places = max(sum(count // each for count in cores), 1)
    return (lambda scratch: _RayWorker(task, rendering, scratch.parent)), places
