"""The objects in one of a user's mesh files."""

import contextlib
import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import SynMotorError
from ..motor.materials import GREY, Material
from ..params import UNITS_PER_METRE
from ..scene import Surface
from ..scene.transforms import apply
from ..sensors.rays import refuse_too_many_triangles
from .mesh_formats import Y_UP_FROM_Z_UP
from .polygons import off_polygons, plain_obj, ply_polygons, triangles_of

MESH_SUFFIXES = (".obj", ".stl", ".ply", ".off", ".glb", ".gltf")
Y_UP_SUFFIXES = (".glb", ".gltf")
MAX_MESH_BYTES = 2_000_000_000
_FACE_COUNT = re.compile(rb"\A\w*OFF\s*\d+\s+(\d+)|element face (\d+)")
_PLAIN_OFF = re.compile(rb"OFF\s*(\d{1,8}) (\d{1,8}) \d+ *\r?\n")


def _material(visual: Any) -> Material:
    """One even material. Colours in glTF and MTL are taken as linear, and vertices' as sRGB."""
    material = getattr(visual, "material", None)
    if material is None and not visual.defined:
        return GREY
    colour = visual.main_color[:3] / 255 if material is None else material.main_color[:3] / 255
    red, green, blue = map(float, colour**2.2 if material is None else colour)
    of_mtl = getattr(material, "kwargs", {})

    def factor(in_gltf: str, in_mtl: str, default: float) -> float:
        value = getattr(material, in_gltf, None)
        return float(np.ravel(of_mtl.get(in_mtl, default))[0] if value is None else value)

    look = (
        (red, green, blue),
        factor("metallicFactor", "pm", 0),
        factor("roughnessFactor", "pr", 0.5),
    )
    return Material("own " + " ".join(f"{v:.3f}" for v in (*look[0], *look[1:])), *look)


def _plain_off(path: Path, unit: str) -> Surface | None:
    """One of triangles alone, as ModelNet has them, in a fifth of the time."""
    with path.open("rb") as file, warnings.catch_warnings(action="error"):
        if not (header := _PLAIN_OFF.match(file.read(100))):
            return None
        file.seek(header.end())
        try:
            vertices = np.loadtxt(file, max_rows=int(header[1]), ndmin=2)
            faces = np.loadtxt(file, np.int32, max_rows=int(header[2]), ndmin=2)
            if faces.shape == (int(header[2]), 4) and (faces[:, 0] == 3).all():
                return Surface(vertices / UNITS_PER_METRE[unit], faces[:, 1:], name=path.stem)
        except (ValueError, Warning, SynMotorError):
            pass  # the slow way reads it, or names what is wrong
    return None


def _declared_faces(path: Path) -> int:
    """By the file's header; 0 if it has none."""
    with path.open("rb") as file:
        head, suffix = file.read(4096), path.suffix.lower()
    if suffix == ".stl":
        count = int.from_bytes(head[80:84], "little")
        return count * (path.stat().st_size == 84 + 50 * count)  # or else it is text
    found = _FACE_COUNT.search(head) if suffix in (".off", ".ply") else None
    return int(found[1] or found[2]) if found else 0


def objects_in(path: Path, unit: str) -> list[Surface]:
    if (suffix := path.suffix.lower()) not in MESH_SUFFIXES:
        raise SynMotorError(f"{path} is not a mesh file; known: {', '.join(MESH_SUFFIXES)}")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise SynMotorError(f"{path} is larger than {MAX_MESH_BYTES // 10**9} GB, the limit")
    refuse_too_many_triangles(declared := _declared_faces(path), path)
    plain = suffix == ".off" and _plain_off(path, unit)
    return [plain] if plain else list(_any_objects(path, unit, declared))


def _scene(path: Path, declared: int) -> Any:
    import trimesh  # slow to load, and the benchmark does without it

    suffix, found, colours = path.suffix.lower(), 0, None
    if suffix == ".obj":
        text = io.BytesIO(plain_obj(path.read_bytes()))
        beside = trimesh.resolvers.FilePathResolver(str(path))
        return trimesh.load_scene(text, "obj", beside, process=False, split_objects=True)
    if suffix == ".off":
        vertices, polygons = off_polygons(trimesh.util.decode_text(path.read_bytes()))
    elif suffix == ".ply" and declared:
        with contextlib.suppress(ValueError):
            scene = trimesh.load_scene(path, process=False)
            found = sum(len(getattr(mesh, "faces", ())) for mesh in scene.geometry.values())
        if found == declared:  # all are triangles
            return scene
        vertices, polygons, colours = ply_polygons(path, found == 2 * declared)
    else:
        return trimesh.load_scene(path, process=False)
    faces = triangles_of(vertices, polygons)
    mesh: Any = trimesh.Trimesh(vertices, faces, vertex_colors=colours, process=False)
    return trimesh.Scene({path.name: mesh})


def _any_objects(path: Path, unit: str, declared: int) -> Iterator[Surface]:
    try:
        scene = _scene(path, declared)
    except Exception as error:  # its parsers raise whatever a damaged file happens to cause
        raise SynMotorError(
            f"{path} is cut off or damaged ({type(error).__name__}: {error})"
        ) from None
    upright = Y_UP_FROM_Z_UP.T if path.suffix.lower() in Y_UP_SUFFIXES else np.eye(4)
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        mesh = scene.geometry[name]
        if len(getattr(mesh, "faces", ())):
            if mesh.vertices.shape[1:] != (3,):
                raise SynMotorError(f"{path} is damaged: a vertex has no three coordinates")
            name = path.stem if name == path.name else str(node)
            try:
                vertices = (
                    apply(upright @ matrix, np.asarray(mesh.vertices)) / UNITS_PER_METRE[unit]
                )
                yield Surface(vertices, mesh.faces, 0, 0, _material(mesh.visual), name)
            except SynMotorError as error:
                raise SynMotorError(f"{path}: {error}") from None
