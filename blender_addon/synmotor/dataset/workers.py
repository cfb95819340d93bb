"""Both ends of a worker process that writes samples."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ..errors import SynMotorError, describe
from ..motor import MotorSpec
from .sample import GivenMotor, write_sample
from .settings import Settings

_ENVIRONMENT = {
    # The workers fill the cores between them.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc then reuses a sample's large arrays, instead of faulting their pages in each time.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
}


class Worker:
    """It ends by itself when its parent does, since its input then closes."""

    def __init__(self, settings: Settings, seed: int) -> None:
        self._common = {"settings": settings.to_dict(), "seed": seed}
        entry = Path(__file__).with_name("worker_main.py")
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(entry), json.dumps(list(map(str, sys.path)))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | _ENVIRONMENT,
        )

    def write(
        self, folder: Path, index: int, outputs: Sequence[str], given: GivenMotor | None
    ) -> None:
        assert self._process.stdin and self._process.stdout
        task = {"folder": str(folder), "index": index, "outputs": outputs}
        task |= self._common | {"given": given and asdict(given)}
        with contextlib.suppress(OSError):  # a dead worker shows as no reply
            print(json.dumps(task), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        if not reply:
            raise SynMotorError(
                f"the worker on sample {index} ended with status {self._process.wait()}; "
                "run again to go on, with fewer workers if memory is short"
            )
        if problem := json.loads(reply):
            raise SynMotorError(f"sample {index}: {problem}")

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._process.communicate()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    for line in sys.stdin:
        task, problem = json.loads(line), None
        given = task["given"]
        try:
            write_sample(
                Path(task["folder"]),
                Settings.from_dict(task["settings"]),
                task["seed"],
                task["index"],
                task["outputs"],
                given and GivenMotor(MotorSpec(**given["spec"]), tuple(given["rotation_deg"])),
            )
        except (SynMotorError, OSError) as error:
            problem = describe(error)
        try:
            os.write(sys.stdout.fileno(), (json.dumps(problem) + "\n").encode())
        except BrokenPipeError:  # the parent was killed
            return
