"""A worker, as the batch runner sees it."""

import contextlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import SynMotorError

REPLY = "synmotor reply: "  # Blender prints other lines too
_ENTRY = str(Path(__file__).with_name("worker_main.py"))
_ENVIRONMENT = {
    # The workers fill the cores between them.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc then reuses a sample's large arrays, instead of faulting their pages in each time.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
}
_PYTHON_WORKER: tuple[str, ...] = (sys.executable, "-P", _ENTRY)


class Rendering(NamedTuple):
    renderer: str
    blender: str  # an executable, or empty


def _installed(module: str) -> bool:
    return module in sys.modules or importlib.util.find_spec(module) is not None


def rendering_worker(renderer: str, blender: str) -> tuple[str, ...]:
    """The command of a worker that can render: the named Blender, the running one, or bpy."""
    running = sys.modules["bpy"].app.binary_path if "bpy" in sys.modules else ""
    if renderer == "blenderproc":
        if running or not all(map(_installed, ("bpy", "blenderproc", "cv2"))):
            raise SynMotorError(
                "the renderer blenderproc runs outside Blender, in a Python 3.11 with the extra "
                "synmotor[blenderproc]"
            )
    elif blender or running:
        if not (found := shutil.which(blender or running)):
            raise SynMotorError(f"{blender} is not a program; --blender takes Blender's executable")
        return found, "-b", "--factory-startup", "--python-exit-code", "1", "-P", _ENTRY, "--"
    elif not _installed("bpy"):
        raise SynMotorError(
            "images need Blender: install the extra synmotor[images] in a Python 3.11, or name "
            "Blender's executable with --blender"
        )
    return _PYTHON_WORKER


class WorkerEnded(SynMotorError):
    """It crashed, or was killed, before it replied."""


class Worker:
    def do(self, job: str, subject: str, task: Mapping[str, object]) -> Any:
        """One of the `jobs`; returns its result. Errors name the `subject`."""
        raise NotImplementedError

    def revive(self) -> None:
        """Be ready for a job, also after a crash."""

    def kill(self) -> None:
        """Make a `do` in another thread return."""

    def close(self) -> None:
        """After `kill`."""


class LocalWorker(Worker):
    """It ends by itself when its parent does, since its input then closes."""

    def __init__(self, rendering: Rendering | None, scratch: Path) -> None:
        self._command = rendering_worker(*rendering) if rendering else _PYTHON_WORKER
        self._scratch = scratch
        scratch.mkdir()
        self._start()

    def _start(self) -> None:
        # Blender gets an empty profile, so that it neither reads nor changes the user's.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("BLENDER_USER")}
        private = dict.fromkeys(("BLENDER_USER_RESOURCES", "TMPDIR", "TEMP"), str(self._scratch))
        parent = {"python": sys.version_info[:2], "path": list(map(str, sys.path)), "mark": REPLY}
        self._process = subprocess.Popen(
            [*self._command, json.dumps(parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,  # or Ctrl+C would reach one that is still starting
            env=inherited | private | _ENVIRONMENT,
        )

    def do(self, job: str, subject: str, task: Mapping[str, object]) -> Any:
        assert self._process.stdin and self._process.stdout
        line = json.dumps({"job": job, "scratch": str(self._scratch), **task})
        with contextlib.suppress(OSError):  # a dead worker shows as no reply
            print(line, file=self._process.stdin, flush=True)
        if not (line := next((line for line in self._process.stdout if REPLY in line), "")):
            raise WorkerEnded(
                f"the worker on {subject} ended with status {self._process.wait()}; "
                "run again to go on, with fewer workers if memory is short"
            )
        reply = json.loads(line.partition(REPLY)[2])
        if "problem" in reply:
            raise SynMotorError(f"{subject}: {reply['problem']}")
        return reply["result"]

    def revive(self) -> None:
        if self._process.poll() is not None:
            self.close()
            self._start()

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._process.communicate()
