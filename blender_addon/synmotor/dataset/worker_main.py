"""Entry script of a worker process: one JSON line in for each task, and one out.

It loads the package by its path, because inside Blender the package has a name that only Blender
can import.
"""

import importlib
import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import Any

_RENDERERS = {"cycles": "Cycles", "blenderproc": "BlenderProc"}


def _renderer(name: str, scratch: Path, gpu: bool) -> Any:
    module = importlib.import_module(f"synmotor.blender.{name}")
    return getattr(module, _RENDERERS[name])(scratch, gpu)


if __name__ == "__main__":
    parent = json.loads(sys.argv[-1])
    if parent["python"] != list(sys.version_info[:2]):
        versions = (".".join(map(str, v[:2])) for v in (sys.version_info, parent["python"]))
        problem = "that Blender has Python {}, but SynMotor is installed for {}".format(*versions)
        print(parent["mark"] + json.dumps({"problem": problem}), flush=True)
        os._exit(1)
    # Blender's own libraries stay first. The parent's Blender has a half of bpy among its scripts,
    # which would hide the whole.
    inherited = [path for path in parent["path"] if Path(path).parts[-2:] != ("scripts", "modules")]
    sys.path[:] = (sys.path if "bpy" in sys.modules else []) + inherited
    package = Path(__file__).parents[1]
    spec = importlib.util.spec_from_file_location("synmotor", package / "__init__.py")
    assert spec and spec.loader
    sys.modules["synmotor"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    importlib.import_module("synmotor.dataset.jobs").serve(_renderer)
    os._exit(0)  # Blender's own way out can hang
