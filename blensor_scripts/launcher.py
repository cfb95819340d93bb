"""Run a `synmotor` command from a script in Blender, and leave Blender with its exit status."""

import importlib
import os
import subprocess
import sys
import traceback
from pathlib import Path

import addon_utils

CHECKOUT = Path(__file__).resolve().parents[1]


def _installed_addon() -> str:
    """Its module's name, with its libraries made importable; empty if it is not installed."""
    for module in addon_utils.modules():
        name: str = module.__name__
        if name.split(".")[-1] == "synmotor" and addon_utils.enable(name):
            return name
    return ""


def _run(arguments: list[str]) -> int:
    if addon := _installed_addon():
        status: int = importlib.import_module(f"{addon}.cli").main(arguments)
        return status
    python = CHECKOUT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if python.exists():
        # Blender's own Python settings would mislead another Python.
        environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONHOME", "PYTHONPATH")}
        return subprocess.run([python, "-m", "synmotor", *arguments], env=environment).returncode
    print(
        f"synmotor: error: not installed; run `make setup` in {CHECKOUT}, or install the add-on",
        file=sys.stderr,
    )
    return 1


def launch(command: str) -> None:
    arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    try:
        status = _run([command, *arguments])
    except Exception:  # Blender would print it, and then exit with 0
        traceback.print_exc()
        status = 1
    if status:
        sys.exit(status)
