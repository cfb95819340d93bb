"""The one ray engine: Embree, in the sensor's frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..cores import in_blocks
from ..errors import SynMotorError
from ..motor.layout import Array
from ..motor.model import joined_arrays
from ..scene import Surface
from .embree import EmbreeScene, TriangleMesh

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]
MAX_TRIANGLES = 30_000_000
_RAYS_AT_ONCE = 1 << 13


def refuse_too_many_triangles(count: int, holder: object) -> None:
    if count > MAX_TRIANGLES:
        raise SynMotorError(f"{holder} has {count:,} triangles; the limit is {MAX_TRIANGLES:,}")


class Hits(NamedTuple):
    """One entry a ray. `normals` have any length and face either way."""

    distance: Floats  # in the ray's own lengths; NaN for a miss
    surface: Indices  # -1 for a miss
    normals: Floats


@dataclass(frozen=True, eq=False)
class RayCaster:
    """All surfaces as one mesh."""

    surfaces: Sequence[Surface]
    vertices: Floats
    faces: Indices
    surface_of_face: Indices

    @classmethod
    def of(cls, surfaces: Sequence[Surface], world_from_sensor: Array) -> "RayCaster":
        counts = [len(surface.faces) for surface in surfaces]
        refuse_too_many_triangles(sum(counts), "the scene")
        vertices, faces = joined_arrays(surfaces)
        # Single precision only after the move, so that a scene far from the origin loses nothing.
        vertices -= world_from_sensor[:3, 3]
        moved = np.empty((3, len(vertices)), np.float32)
        for row, (x, y, z) in zip(moved, world_from_sensor[:3, :3].T, strict=True):
            row[:] = x * vertices[:, 0] + y * vertices[:, 1] + z * vertices[:, 2]
        return cls(surfaces, moved.T, faces, np.arange(len(counts), dtype=np.int32).repeat(counts))

    def only(self, faces: NDArray[np.intp]) -> "RayCaster":
        corners, used = self.faces.take(faces, axis=0), np.zeros(len(self.vertices), bool)
        used[corners] = True
        renumbered = (np.cumsum(used, dtype=np.int32) - 1).take(corners)
        return RayCaster(
            self.surfaces, self.vertices[used], renumbered, self.surface_of_face[faces]
        )

    @cached_property
    def _embree(self) -> tuple[Any, Any, Indices]:
        # Robust: without it, a ray through an edge can slip between two triangles.
        scene = EmbreeScene(robust=True)
        mesh = TriangleMesh(scene, self.vertices, self.faces)
        scene.run(*np.ones((2, 1, 3), np.float32))  # builds its tree, before threads share it
        return scene, mesh, np.append(self.surface_of_face, np.int32(-1))

    def cast(self, directions: Floats, origins: Floats | None = None) -> Hits:
        """From the sensor's centre, or from one origin, or from one for each ray."""
        count, (scene, _, surface_of) = len(directions), self._embree
        hits = Hits(np.empty(count, "f4"), np.empty(count, "i4"), np.empty((count, 3), "f4"))
        starts = np.zeros(3, np.float32) if origins is None else origins
        if shared := starts.ndim == 1:
            starts = np.tile(starts, (_RAYS_AT_ONCE, 1))

        def cast_block(block: slice) -> None:
            rays = np.ascontiguousarray(directions[block])
            found = scene.run(starts[: len(rays)] if shared else starts[block], rays, output=1)
            missed = found["geomID"] < 0
            hits.distance[block] = np.where(missed, np.float32("nan"), found["tfar"])
            hits.surface[block] = surface_of.take(np.where(missed, -1, found["primID"]))
            hits.normals[block] = found["Ng"]

        in_blocks(count, cast_block, _RAYS_AT_ONCE)
        return hits


@dataclass(frozen=True, eq=False)
class MovedCaster:
    """Casts the rays of a sensor at another pose, on the tree that `base` has built."""

    base: RayCaster
    base_from_sensor: Array

    @property
    def surfaces(self) -> Sequence[Surface]:
        return self.base.surfaces

    def cast(self, directions: Floats, origins: Floats | None = None) -> Hits:
        turn, position = np.hsplit(self.base_from_sensor[:3].astype(np.float32), [3])
        starts = position[:, 0] if origins is None else position[:, 0] + _turned(origins, turn)
        hits = self.base.cast(_turned(directions, turn), starts)
        return hits._replace(normals=_turned(hits.normals, turn.T))


def dot(a: Floats, b: Floats) -> Floats:
    """Row by row. Written out, so that its rounding is the same in every numpy."""
    return np.asarray(a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2])


def _turned(vectors: Floats, matrix: Floats) -> Floats:
    return np.stack([dot(vectors, row) for row in matrix], axis=-1)


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(dot(vectors, vectors))[..., None]
