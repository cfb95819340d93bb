"""Both ends of a worker process that writes samples."""

import contextlib
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

from ..errors import SynMotorError, describe
from ..motor import MotorSpec
from .images import Render
from .sample import GivenMotor, write_sample
from .settings import Settings

_REPLY = "synmotor reply: "  # Blender prints other lines too
_ENTRY = str(Path(__file__).with_name("worker_main.py"))
_ENVIRONMENT = {
    # The workers fill the cores between them.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc then reuses a sample's large arrays, instead of faulting their pages in each time.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
}
PYTHON_WORKER: tuple[str, ...] = (sys.executable, "-P", _ENTRY)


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
    return PYTHON_WORKER


class Worker:
    """It ends by itself when its parent does, since its input then closes."""

    def __init__(
        self, command: Sequence[str], scratch: Path, settings: Settings, seed: int, gpu: bool
    ) -> None:
        scratch = scratch.absolute()
        scratch.mkdir()
        self._common: dict[str, object] = {"settings": settings.to_dict(), "seed": seed}
        self._common |= {"scratch": str(scratch), "gpu": gpu}
        # Blender gets an empty profile, so that it neither reads nor changes the user's.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("BLENDER_USER")}
        private = dict.fromkeys(("BLENDER_USER_RESOURCES", "TMPDIR", "TEMP"), str(scratch))
        parent = {"python": sys.version_info[:2], "path": list(map(str, sys.path)), "mark": _REPLY}
        self._process = subprocess.Popen(
            [*command, json.dumps(parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            errors="replace",
            env=inherited | private | _ENVIRONMENT,
        )

    def write(
        self, folder: Path, existing: Path, index: int, outputs: Sequence[str],
        given: GivenMotor | None,
    ) -> None:  # fmt: skip
        assert self._process.stdin and self._process.stdout
        task: dict[str, object] = {
            "folder": str(folder.absolute()),
            "existing": str(existing.absolute()),
        }
        task |= self._common | {
            "index": index,
            "outputs": outputs,
            "given": given and asdict(given),
        }
        with contextlib.suppress(OSError):  # a dead worker shows as no reply
            print(json.dumps(task), file=self._process.stdin, flush=True)
        reply = next((line for line in self._process.stdout if _REPLY in line), None)
        if not reply:
            raise SynMotorError(
                f"the worker on sample {index} ended with status {self._process.wait()}; "
                "run again to go on, with fewer workers if memory is short"
            )
        if problem := json.loads(reply.partition(_REPLY)[2]):
            raise SynMotorError(f"sample {index}: {problem}")

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._process.communicate()


def serve(renderer: Callable[[str, Path, bool], Render]) -> None:
    """`renderer` takes its name, a folder for its own files, and whether to use a GPU."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    renderer = cache(renderer)
    for line in sys.stdin:
        task, problem, render = json.loads(line), None, None
        given, settings = task["given"], Settings.from_dict(task["settings"])
        try:
            if "images" in task["outputs"]:
                render = renderer(settings.image.renderer, Path(task["scratch"]), task["gpu"])
            write_sample(
                Path(task["folder"]),
                settings,
                task["seed"],
                task["index"],
                task["outputs"],
                given and GivenMotor(MotorSpec(**given["spec"]), tuple(given["rotation_deg"])),
                render,
                Path(task["existing"]),
            )
        except (SynMotorError, OSError) as error:
            problem = describe(error)
        try:
            os.write(sys.stdout.fileno(), f"{_REPLY}{json.dumps(problem)}\n".encode())
        except BrokenPipeError:  # the parent was killed
            return
