import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st
from PIL import Image

from synmotor.errors import SynMotorError
from synmotor.motor import MotorSpec, sample_spec
from synmotor.scene import Surface

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL_CAMERA = "[sensor]\nwidth = 320\nheight = 240\n"


def shared(name):
    """A file of the project's shared material, which a checkout may lack."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"{name} is not here")
    return path


def run_module(module, *arguments):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def unshared(*flags):
    """The start of a command that runs in namespaces of its own, and takes its children along."""
    command = ["unshare", "--map-root-user", "--pid", "--mount-proc", "--kill-child", *flags]
    if not shutil.which("unshare") or subprocess.run([*command, "true"]).returncode:
        pytest.skip("namespaces cannot be made here")
    return command


def assert_one_line(status, stderr, *words):
    assert status != 0
    assert len(stderr.strip().splitlines()) == 1, stderr
    for word in words:
        assert word in stderr


def digests(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(p.relative_to(folder)): hashlib.sha256(p.read_bytes()).hexdigest() for p in files}


def changed(spec, **changes):
    """`spec` with these values, or None if that cannot be built."""
    try:
        return MotorSpec(**spec.to_dict() | changes)
    except SynMotorError:
        return None


def _values(declared):
    if declared.kind == "number":
        between = st.integers(1, 9999).map(
            lambda step: round(declared.low + (declared.high - declared.low) * step / 10000, 4)
        )
        return st.one_of(st.sampled_from([declared.low, declared.high]), between)
    if declared.kind == "whole":
        return st.integers(declared.low, declared.high)
    return st.sampled_from(list(declared.choices) or [False, True])


@st.composite
def specs(draw, groups=("motor", "screws")):
    """Motors from the whole allowed range, which is much wider than the benchmark's."""
    spec = sample_spec(draw(st.integers(0, 10**6)), draw(st.integers(0, 4)))
    for name, declared in MotorSpec.declared().items():
        if declared.group in groups and name != "type" and draw(st.booleans()):
            spec = changed(spec, **{name: draw(_values(declared))}) or spec
    return spec


def wall(depth, left=-50, right=50, **more):
    """A rectangle that faces a sensor at the origin, which looks along +z."""
    corners = [(left, -50, depth), (right, -50, depth), (right, 50, depth), (left, 50, depth)]
    return Surface(corners, [(0, 1, 2), (0, 2, 3)], **more)


def surface_of(mesh, **more):
    return Surface(mesh.vertices, mesh.faces, **more)


def furniture(kind, seed):
    """A bottle, chair or side_table of random proportions, about 1 m high and standing on z = 0."""
    import trimesh

    def box(low, high):
        return trimesh.creation.box(bounds=[low, high])

    x, y, z = np.random.default_rng(seed).uniform(0.85, 1.15, 3) * (0.25, 0.25, 0.45)
    if kind == "bottle":
        pieces = (x * 0.7, 0, z * 1.5), (x / 4, z * 1.5, z * 2)
        parts = [trimesh.creation.cylinder(r, segment=[(0, 0, a), (0, 0, b)]) for r, a, b in pieces]
        return trimesh.util.concatenate(parts)
    x *= 1 if kind == "chair" else 1.8
    parts = [box((-x, -y, z - 0.05), (x, y, z))]
    parts += [
        box((a, b, 0), (a + 0.05, b + 0.05, z)) for a in (-x, x - 0.05) for b in (-y, y - 0.05)
    ]
    parts += [box((-x, y - 0.05, z), (x, y, 2 * z))] * (kind == "chair")
    return trimesh.util.concatenate(parts)


def pixels(sample, name):
    with Image.open(sample / name) as image:
        return np.asarray(image)


def record_of(sample):
    return json.loads((sample / "sample.json").read_text())


def psnr(a, b):
    return 10 * np.log10(255**2 / np.mean(np.square(a.astype(float) - b)))
