"""What a worker process does with each task that it is sent."""

import gc
import json
import os
import signal
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import SynMotorError, describe
from ..motor import MotorSpec
from ..sensors import Sensor
from .check import sample_problems
from .images import Render
from .object_views import ViewOptions, write_object_views
from .sample import GivenMotor, write_sample
from .settings import Settings
from .stored import open_data_set
from .workers import REPLY

# It takes its name, a folder for its own files, and whether to use a GPU.
Renderer = Callable[[str, Path, bool], Render]


def _sample(task: dict[str, Any], renderer: Renderer) -> None:
    given, settings, render = task["given"], Settings.from_dict(task["settings"]), None
    if "images" in task["outputs"]:
        render = renderer(settings.image.renderer, Path(task["scratch"]), task["gpu"])
    write_sample(
        Path(task["staged"]),
        settings,
        task["seed"],
        task["index"],
        task["outputs"],
        given and GivenMotor(MotorSpec(**given["spec"]), tuple(given["rotation_deg"])),
        render,
        Path(task["existing"]),
    )


def _views(task: dict[str, Any], renderer: Renderer) -> str | None:
    options, sensor = ViewOptions(**task["options"]), Sensor(**task["sensor"])
    return write_object_views(
        Path(task["staged"]), Path(task["mesh"]), task["sha256"], options, sensor
    )


def _check(task: dict[str, Any], renderer: Renderer) -> list[str]:
    return sample_problems(open_data_set(task["data_set"]), task["index"])


_JOBS: dict[str, Callable[[dict[str, Any], Renderer], object]] = {
    "sample": _sample,
    "views": _views,
    "check": _check,
}


def serve(renderer: Renderer) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle
    renderer = cache(renderer)
    # Parsing a mesh makes millions of lists, which the collector would go through again and again.
    gc.disable()
    for line in sys.stdin:
        task = json.loads(line)
        try:
            reply = {"result": _JOBS[task["job"]](task, renderer)}
        except (SynMotorError, OSError) as error:
            reply = {"problem": describe(error)}
        try:
            os.write(sys.stdout.fileno(), f"{REPLY}{json.dumps(reply)}\n".encode())
        except BrokenPipeError:  # the parent was killed
            return
        gc.collect(0)
