"""Entry script of a worker process: one JSON line in for each sample, and one out.

It loads the package by its path, because inside Blender the package has a name that only Blender
can import.
"""

import importlib
import importlib.util
import json
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[:] = json.loads(sys.argv[1])
    package = Path(__file__).parents[1]
    spec = importlib.util.spec_from_file_location("synmotor", package / "__init__.py")
    assert spec and spec.loader
    sys.modules["synmotor"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    importlib.import_module("synmotor.dataset.workers").serve()
