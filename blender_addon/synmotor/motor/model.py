"""A built motor: named, labelled parts made of closed triangle meshes, in metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from manifold3d import Manifold
from numpy.typing import NDArray

from .layout import Array
from .spec import MotorSpec

METRES_PER_CM = 0.01
SHARP_ANGLE_DEG = 50  # an edge that bends more is shaded as an edge
_SLIVER_CM = 3e-4  # shorter edges would collapse when a reader merges close vertices

CLASSES = (
    "background",
    "cover",
    "gear_container",
    "connector",
    "pole_pot",
    "side_screw",
    "cover_screw",
    "magnet",
    "armature",
    "lower_gear",
    "upper_gear",
)
# For pictures of labels
CLASS_COLOURS = (
    (196, 200, 207), (46, 139, 87), (154, 208, 78), (242, 197, 0), (240, 138, 36), (192, 38, 211),
    (225, 29, 46), (91, 70, 54), (14, 116, 144), (37, 99, 235), (147, 197, 253),
)  # fmt: skip
# A part's instance id is its place here, so it is the same in every sample.
INSTANCES = (
    "background",
    "cover",
    "gear_container",
    "connector",
    "pole_pot",
    "side_screw_1",
    "side_screw_2",
    *(f"cover_screw_{slot}" for slot in range(1, 6)),
    "magnet_1",
    "magnet_2",
    "armature",
    "lower_gear",
    "upper_gear",
)


def kind_of(name: str) -> str:
    """The class of the part called `name`."""
    return name.rstrip("_0123456789")


@dataclass(frozen=True, eq=False)
class Body:
    """One closed mesh of one material. `solid` is the same shape in cm, for booleans."""

    material: str
    solid: Manifold
    vertices: Array
    faces: NDArray[np.int32]

    @classmethod
    def of(cls, material: str, solid: Manifold) -> "Body":
        return cls.of_clean(material, solid.as_original().simplify(_SLIVER_CM))

    @classmethod
    def of_clean(cls, material: str, solid: Manifold) -> "Body":
        mesh = solid.to_mesh64()
        vertices = np.asarray(mesh.vert_properties) * METRES_PER_CM
        faces = np.asarray(mesh.tri_verts).astype(np.int32)
        return cls(material, solid, _unpinched(vertices, faces), faces)


def _unpinched(vertices: Array, faces: NDArray[np.int32]) -> Array:
    """Where a surface just touches itself, part it: a reader would weld the two vertices."""
    cells = np.rint(vertices * 1e7).astype(np.int64) @ (1 << 42, 1 << 21, 1)
    order = np.argsort(cells)
    same = np.flatnonzero(np.diff(cells[order]) == 0)
    for vertex in np.union1d(order[same], order[same + 1]):
        inwards = (
            vertices[faces[(faces == vertex).any(axis=1)]].mean(axis=(0, 1)) - vertices[vertex]
        )
        vertices[vertex] += inwards * (_SLIVER_CM * METRES_PER_CM / np.linalg.norm(inwards))
    return vertices


class Mesh(Protocol):
    @property
    def vertices(self) -> Array: ...

    @property
    def faces(self) -> NDArray[np.int32]: ...


def joined_arrays(bodies: Sequence[Mesh]) -> tuple[Array, NDArray[np.int32]]:
    starts = np.cumsum([0] + [len(body.vertices) for body in bodies[:-1]], dtype=np.int32)
    faces = [body.faces + start for body, start in zip(bodies, starts, strict=True)]
    return np.concatenate([body.vertices for body in bodies]), np.concatenate(faces)


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    bodies: tuple[Body, ...]

    @property
    def kind(self) -> str:
        return kind_of(self.name)

    @property
    def label(self) -> int:
        return CLASSES.index(self.kind)

    @property
    def instance(self) -> int:
        return INSTANCES.index(self.name)

    @cached_property
    def vertices(self) -> Array:
        return joined_arrays(self.bodies)[0]

    @cached_property
    def faces(self) -> NDArray[np.int32]:
        return joined_arrays(self.bodies)[1]

    @cached_property
    def bounds(self) -> Array:
        """(low corner, high corner)."""
        return np.array([self.vertices.min(axis=0), self.vertices.max(axis=0)])


@dataclass(frozen=True, eq=False)
class Motor:
    spec: MotorSpec
    parts: dict[str, Part]

    @property
    def bodies(self) -> list[Body]:
        return [body for part in self.parts.values() for body in part.bodies]

    @cached_property
    def bounds(self) -> Array:
        corners = np.concatenate([part.bounds for part in self.parts.values()])
        return np.array([corners.min(axis=0), corners.max(axis=0)])


def part(name: str, **solids: Manifold) -> Part:
    """A part from one solid, in cm, for each material."""
    return Part(name, tuple(Body.of(material, solid) for material, solid in solids.items()))
