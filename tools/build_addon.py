"""Build the add-on's zips: an extension, and a legacy add-on for Blender before 4.2."""

import argparse
import json
import platform
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from synmotor import __version__

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "blender_addon"
# Blender's name of a platform -> the wheel tags that run on it
PLATFORMS = {
    "linux-x64": ["manylinux_2_28_x86_64", "manylinux2014_x86_64"],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_13_0_arm64"],
    "macos-x64": ["macosx_13_0_x86_64"],
}
PYTHONS = ("3.11", "3.13")  # of Blender 4.2 to 5.0, and from 5.1
LEGACY_PYTHON = "3.11"
LEGACY_NUMPY = "numpy==1.26.4"  # Debian's Blender has none
# Last on the path, so that a library which Blender has is not shadowed.
LEGACY_PREAMBLE = """
import os
import sys

bl_info = {info}
sys.path.append(os.path.join(os.path.dirname(__file__), "libraries"))
"""


def this_platform() -> str:
    system = {"Linux": "linux", "Windows": "windows", "Darwin": "macos"}[platform.system()]
    return f"{system}-{'arm64' if platform.machine() in ('arm64', 'aarch64') else 'x64'}"


def wheels(target: str, python: str, *more: str) -> list[Path]:
    requirements = [
        line for line in (SOURCE / "wheels.txt").read_text().split("\n") if "==" in line
    ]
    found: list[Path] = []
    for requirement in *requirements, *more:
        folder = ROOT / "build" / "wheels" / target / python / requirement
        if not any(folder.glob("*.whl")):
            tags = [f"--platform={tag}" for tag in PLATFORMS[target]]
            download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            download += ["--only-binary=:all:", f"--python-version={python}", *tags]
            subprocess.run([*download, f"--dest={folder}", requirement], check=True)
        found += folder.glob("*.whl")
    return found


def package_files() -> dict[str, bytes]:
    package = SOURCE / "synmotor"
    paths = (path for path in package.rglob("*") if path.suffix in (".py", ".html"))
    files = {path.relative_to(package).as_posix(): path.read_bytes() for path in paths}
    return files | {"LICENSE": (SOURCE / "LICENSE").read_bytes()}


def extension(target: str) -> dict[str, bytes]:
    bundled = {f"wheels/{w.name}": w for python in PYTHONS for w in wheels(target, python)}
    added = {"version": __version__, "platforms": [target], "wheels": [f"./{n}" for n in bundled]}
    manifest = "".join(f"{key} = {json.dumps(value)}\n" for key, value in added.items())
    manifest += (SOURCE / "blender_manifest.toml").read_text()
    files = {name: wheel.read_bytes() for name, wheel in bundled.items()}
    return files | package_files() | {"blender_manifest.toml": manifest.encode()}


def legacy(target: str) -> dict[str, bytes]:
    manifest = tomllib.loads((SOURCE / "blender_manifest.toml").read_text())
    info = {
        "name": manifest["name"],
        "description": manifest["tagline"],
        "author": manifest["maintainer"],
        "version": tuple(int(number) for number in __version__.split(".")),
        "blender": (3, 4, 0),
        "location": "View3D > Sidebar > SynMotor",
        "category": "Add Mesh",
    }
    files = package_files()
    files["__init__.py"] += LEGACY_PREAMBLE.format(info=info).encode()
    for wheel in wheels(target, LEGACY_PYTHON, LEGACY_NUMPY):
        with zipfile.ZipFile(wheel) as archive:
            names = (name for name in archive.namelist() if not name.endswith("/"))
            files |= {f"libraries/{name}": archive.read(name) for name in names}
    return {f"synmotor/{name}": data for name, data in files.items()}


def write_zip(path: Path, files: dict[str, bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in sorted(files.items()):
            method = zipfile.ZIP_STORED if name.endswith(".whl") else zipfile.ZIP_DEFLATED
            entry = zipfile.ZipInfo(name)  # with no date, so the same source gives the same zip
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, method, compresslevel=3)
    print(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=[*PLATFORMS, "all"], default=this_platform())
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    arguments = parser.parse_args()
    if arguments.platform not in (*PLATFORMS, "all"):
        parser.error(f"there are no wheels for {arguments.platform}; choose a --platform")
    for target in PLATFORMS if arguments.platform == "all" else [arguments.platform]:
        name = f"synmotor-{__version__}-{target}"
        write_zip(arguments.out / f"{name}.zip", extension(target))
        # Blender's own builds before 4.1 have Python 3.10; Debian's 3.4 has 3.11.
        if target == "linux-x64":
            write_zip(arguments.out / f"{name}-legacy.zip", legacy(target))


if __name__ == "__main__":
    main()
