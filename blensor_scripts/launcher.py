"""Run SynMotor from a script in Blender, and leave Blender with its exit status."""

import importlib
import os
import site
import subprocess
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

import addon_utils
import bpy

VENV = Path(__file__).resolve().parents[1] / ".venv"


def _packages_for_this_python() -> Path:
    """The checkout's; the folder exists only if its Python is of Blender's version."""
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    return VENV / ("Lib" if os.name == "nt" else f"lib/{version}") / "site-packages"


def _installed_addon() -> str:
    """Its module's name, with its libraries made importable; empty if it is not installed."""
    for module in addon_utils.modules():
        name: str = module.__name__
        if name.split(".")[-1] == "synmotor" and addon_utils.enable(name):
            return name
    return ""


def _not_installed() -> int:
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    remedy = f"install the add-on, or run `make setup` in {VENV.parent} with Python {version}"
    print(f"synmotor: error: not installed; {remedy}", file=sys.stderr)
    return 1


def this_blender() -> list[str]:
    """The flag that has this Blender render, if it can load the checkout's libraries."""
    return ["--blender", bpy.app.binary_path] if _packages_for_this_python().exists() else []


def command(arguments: list[str]) -> int:
    """A `synmotor` command. It needs no bpy, so the checkout's Python may be of any version."""
    if addon := _installed_addon():
        return int(importlib.import_module(f"{addon}.cli").main(arguments))
    python = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        return _not_installed()
    # Blender's own Python settings would mislead another Python.
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONHOME", "PYTHONPATH")}
    return subprocess.run([python, "-m", "synmotor", *arguments], env=environment).returncode


def in_blender(module: str, arguments: list[str]) -> int:
    """The `main` of one of the package's modules that needs this Blender."""
    if not (package := _installed_addon()):
        if not (packages := _packages_for_this_python()).exists():
            return _not_installed()
        site.addsitedir(str(packages))
    return int(importlib.import_module(f"{package or 'synmotor'}.{module}").main(arguments))


def launch(action: Callable[[list[str]], int]) -> None:
    try:
        status = action(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    except Exception:  # Blender would print it, and then exit with 0
        traceback.print_exc()
        status = 1
    if status:
        sys.exit(status)
