"""Mesh files as bytes. Vertices stay in the motor frame, with no swap of axes."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ..motor.materials import Material, ageing_of, averaged, material_of
from ..motor.model import METRES_PER_CM, Body, Motor, Part

UNITS_PER_METRE = {"m": 1, "cm": 100, "mm": 1000}
MTL_NAME = "motor.mtl"
# glTF is y-up, so its root node stands the motor up; the meshes under it are unchanged.
_Y_UP_FROM_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_SHARP_ANGLE_DEG = 35

Looks = dict[str, Material]


def looks_of(motor: Motor) -> Looks:
    """The even material that stands for each of the motor's material names."""
    spec = motor.spec
    return {
        body.material: averaged(material_of(body.material, spec.finish), ageing_of(part.kind, spec))
        for part in motor.parts.values()
        for body in part.bodies
    }


def mtl(looks: Looks) -> bytes:
    lines = []
    for name, look in looks.items():
        lines += [
            f"newmtl {name}",
            "Kd " + " ".join(f"{channel:.4f}" for channel in look.colour),
            "Ks 0.5 0.5 0.5",
            f"Ns {1000 * (1 - look.roughness) ** 2:.1f}",
            f"Pr {look.roughness:.3f}",
            f"Pm {look.metallic:.3f}",
            "illum 2\n",
        ]
    return "\n".join(lines).encode()


@lru_cache(maxsize=32)  # a body is written twice: in its part's file, and in the motor's
def _obj_vertices(body: Body, unit: str) -> bytes:
    numbers = (body.vertices * UNITS_PER_METRE[unit]).round(7) + 0.0
    return (b"v %.7f %.7f %.7f\n" * len(numbers)) % tuple(numbers.ravel().tolist())


def _obj(parts: Sequence[Part], looks: Looks, unit: str) -> bytes:
    chunks, first = [f"# unit: {unit}\nmtllib {MTL_NAME}\n".encode()], 1
    for part in parts:
        chunks.append(f"o {part.name}\n".encode())
        for body in part.bodies:
            corners = tuple((body.faces + first).ravel().tolist())
            chunks += [_obj_vertices(body, unit), f"usemtl {body.material}\n".encode()]
            chunks.append((b"f %d %d %d\n" * len(body.faces)) % corners)
            first += len(body.vertices)
    return b"".join(chunks)


def _coloured(parts: Sequence[Part], looks: Looks, unit: str) -> Any:
    import trimesh  # slow to load, and a data set does without it

    meshes = []
    for body in (body for part in parts for body in part.bodies):
        colour = trimesh.visual.color.linear_to_srgb(looks[body.material].colour)
        vertices = body.vertices * UNITS_PER_METRE[unit]
        meshes.append(trimesh.Trimesh(vertices, body.faces, vertex_colors=colour, process=False))
    return trimesh.util.concatenate(meshes)


def _stl(parts: Sequence[Part], looks: Looks, unit: str) -> bytes:
    return bytes(_coloured(parts, looks, unit).export(file_type="stl"))


def _ply(parts: Sequence[Part], looks: Looks, unit: str) -> bytes:
    return bytes(_coloured(parts, looks, unit).export(file_type="ply"))


def _glb(parts: Sequence[Part], looks: Looks, unit: str) -> bytes:
    import trimesh

    scene = trimesh.Scene()
    scene.graph.update("motor", matrix=_Y_UP_FROM_Z_UP)
    for part in parts:
        for body in part.bodies:
            look = looks[body.material]
            material = trimesh.visual.material.PBRMaterial(
                body.material,
                baseColorFactor=(*look.colour, 1.0),
                metallicFactor=look.metallic,
                roughnessFactor=look.roughness,
            )
            shaded = body.solid.calculate_normals(0, _SHARP_ANGLE_DEG).to_mesh64()
            positions, normals = np.hsplit(np.array(shaded.vert_properties), 2)
            mesh = trimesh.Trimesh(
                positions * METRES_PER_CM,
                np.array(shaded.tri_verts),
                vertex_normals=normals,
                visual=trimesh.visual.TextureVisuals(material=material),
                process=False,
            )
            name = part.name if body is part.bodies[0] else f"{part.name}_{body.material}"
            scene.add_geometry(mesh, name, name, parent_node_name="motor")
    return bytes(scene.export(file_type="glb", include_normals=True))


# File extension -> (label, writer)
FORMATS: dict[str, tuple[str, Callable[[Sequence[Part], Looks, str], bytes]]] = {
    "obj": ("OBJ + MTL", _obj),
    "stl": ("STL", _stl),
    "ply": ("PLY", _ply),
    "glb": ("glTF", _glb),
}
