"""Mesh files as bytes. Vertices stay in the motor frame, with no swap of axes."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..motor import Motor, Part
from ..motor.layout import Array
from ..motor.materials import Material, even_material
from ..motor.model import SHARP_ANGLE_DEG, Body
from ..params import UNITS_PER_METRE
from .files import text_rows

_MTL_NAME = "motor.mtl"
_MTL_MAPS = {"map_Kd": "colour", "map_Pr": "roughness", "map_Pm": "metallic"}
# glTF is y-up, so its root node stands the motor up; the meshes under it are unchanged.
Y_UP_FROM_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


@dataclass(frozen=True)
class Textures:
    """Baked onto one atlas. `images` are Pillow's: colour, roughness and metallic."""

    uvs: dict[Body, Array]  # [faces * 3, 2]
    images: dict[str, Any]


def _encoded_once(image: Any) -> Any:
    """trimesh would encode it again for each part's file, at half a second each."""
    image.save(png := io.BytesIO(), "PNG")
    image = image.copy()
    image.save = lambda file, **options: file.write(png.getvalue())
    return image


@dataclass
class MeshWriter:
    """Writes any choice of one motor's parts."""

    motor: Motor
    unit: str = "m"
    textures: Textures | None = None
    _vertex_lines: dict[Body, bytes] = field(default_factory=dict)  # each is needed twice

    @cached_property
    def _looks(self) -> dict[str, Material]:
        names = dict.fromkeys(body.material for body in self.motor.bodies)
        return {name: even_material(name, self.motor.spec) for name in names}

    def _vertices(self, body: Body) -> Array:
        return body.vertices * UNITS_PER_METRE[self.unit]

    def obj_companions(self) -> dict[str, bytes]:
        """The MTL file, and the images that it names."""
        lines, files = [], {}
        for name, look in self._looks.items():
            lines += [
                f"\nnewmtl {name}",
                "Kd " + " ".join(f"{c:.4f}" for c in ((1, 1, 1) if self.textures else look.colour)),
                "Ks 0.5 0.5 0.5",
                f"Ns {1000 * (1 - look.roughness) ** 2:.1f}",
                f"Pr {look.roughness:.3f}",
                f"Pm {look.metallic:.3f}",
                "illum 2",
                *(f"{key} motor_{image}.png" for key, image in _MTL_MAPS.items() if self.textures),
            ]
        for name, image in self.textures.images.items() if self.textures else ():
            image.save(png := io.BytesIO(), "PNG")
            files[f"motor_{name}.png"] = png.getvalue()
        return files | {_MTL_NAME: "\n".join(lines).lstrip().encode() + b"\n"}

    def obj(self, parts: Sequence[Part]) -> bytes:
        chunks = [f"# unit: {self.unit}\nmtllib {_MTL_NAME}\n".encode()]
        first_vertex = first_corner = 1
        for part in parts:
            chunks.append(f"o {part.name}\n".encode())
            for body in part.bodies:
                if body not in self._vertex_lines:
                    vertices = self._vertices(body).round(7) + 0.0
                    self._vertex_lines[body] = text_rows(b"v %.7f %.7f %.7f\n", vertices)
                chunks += [self._vertex_lines[body], f"usemtl {body.material}\n".encode()]
                faces, corner = body.faces + first_vertex, b" %d"
                if self.textures:
                    chunks.append(text_rows(b"vt %.6f %.6f\n", self.textures.uvs[body]))
                    chunks.append(text_rows(b"vn %.4f %.4f %.4f\n", _corner_normals(body)))
                    own = np.arange(faces.size).reshape(faces.shape) + first_corner
                    faces, corner = np.stack([faces, own, own], axis=-1), b" %d/%d/%d"
                chunks.append(text_rows(b"f" + corner * 3 + b"\n", faces))
                first_vertex += len(body.vertices)
                first_corner += body.faces.size
        return b"".join(chunks)

    def _coloured(self, parts: Sequence[Part]) -> Any:
        import trimesh  # slow to load, and a data set does without it

        meshes = []
        for body in (body for part in parts for body in part.bodies):
            srgb = self._looks[body.material].srgb
            meshes.append(
                trimesh.Trimesh(self._vertices(body), body.faces, vertex_colors=srgb, process=False)
            )
        return trimesh.util.concatenate(meshes)

    def stl(self, parts: Sequence[Part]) -> bytes:
        return bytes(self._coloured(parts).export(file_type="stl"))

    def ply(self, parts: Sequence[Part]) -> bytes:
        return bytes(self._coloured(parts).export(file_type="ply"))

    @cached_property
    def _gltf_materials(self) -> dict[str, Any]:
        from PIL import Image
        from trimesh.visual.material import PBRMaterial

        if not self.textures:
            return {
                name: PBRMaterial(
                    name,
                    baseColorFactor=np.array([*look.colour, 1.0]),
                    metallicFactor=look.metallic,
                    roughnessFactor=look.roughness,
                )
                for name, look in self._looks.items()
            }
        images = self.textures.images
        packed = Image.merge("RGB", [images["roughness"], images["roughness"], images["metallic"]])
        colour, packed = map(_encoded_once, (images["colour"], packed))
        baked = PBRMaterial("motor", baseColorTexture=colour, metallicRoughnessTexture=packed)
        return dict.fromkeys(self._looks, baked)

    def glb(self, parts: Sequence[Part]) -> bytes:
        import trimesh

        scene = trimesh.Scene()
        scene.graph.update("motor", matrix=Y_UP_FROM_Z_UP)
        for part in parts:
            for body in part.bodies:
                columns = [body.vertices[body.faces.ravel()], _corner_normals(body).round(4)]
                columns += [self.textures.uvs[body]] if self.textures else []
                corners = np.hstack(columns)
                unique, inverse = trimesh.grouping.unique_rows(corners)
                positions, normals, uv = np.hsplit(corners[unique], [3, 6])
                visual = trimesh.visual.TextureVisuals(
                    uv if self.textures else None, self._gltf_materials[body.material]
                )
                mesh = trimesh.Trimesh(
                    positions, inverse.reshape(-1, 3), None, normals, visual=visual, process=False
                )
                name = part.name if body is part.bodies[0] else f"{part.name}_{body.material}"
                scene.add_geometry(mesh, name, name, parent_node_name="motor")
        return bytes(scene.export(file_type="glb", include_normals=True))


def _corner_normals(body: Body) -> Array:
    """[faces * 3, 3]: smooth, except across sharp edges."""
    a, b, c = body.vertices[body.faces].transpose(1, 0, 2)
    weighted = np.cross(b - a, c - a).repeat(3, axis=0) + 1e-30
    flat = weighted / np.linalg.norm(weighted, axis=1, keepdims=True)
    # Pair each corner with every corner at its vertex.
    vertex = body.faces.ravel()
    order, valence = np.argsort(vertex), np.bincount(vertex)
    pairs = valence[vertex]
    starts = np.cumsum(pairs) - pairs
    ours = np.arange(len(vertex)).repeat(pairs)
    theirs = order[
        (np.cumsum(valence) - valence)[vertex][ours] + np.arange(len(ours)) - starts[ours]
    ]
    alike = np.einsum("ij,ij->i", flat[ours], flat[theirs]) > math.cos(
        math.radians(SHARP_ANGLE_DEG)
    )
    normals: Array = np.add.reduceat(weighted[theirs] * alike[:, None], starts)
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


# File extension -> (label, writer)
FORMATS: dict[str, tuple[str, Callable[[MeshWriter, Sequence[Part]], bytes]]] = {
    "obj": ("OBJ + MTL", MeshWriter.obj),
    "stl": ("STL", MeshWriter.stl),
    "ply": ("PLY", MeshWriter.ply),
    "glb": ("glTF", MeshWriter.glb),
}
TEXTURED_FORMATS = ("obj", "glb")
