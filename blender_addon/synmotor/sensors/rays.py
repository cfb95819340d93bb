"""The one ray engine: Embree, in the sensor's frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from embreex import mesh_construction, rtcore_scene
from numpy.typing import NDArray

from ..errors import SynMotorError
from ..motor.layout import Array
from ..scene import Surface

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]
MAX_TRIANGLES = 30_000_000
BLOCK = 1 << 15  # rays at a time: their arrays stay in the processor's cache


class Hits(NamedTuple):
    """One entry a ray. `normals` have any length and face either way."""

    distance: Floats  # in the ray's own lengths; NaN for a miss
    surface: Indices  # -1 for a miss
    face: Indices
    normals: Floats


class RayCaster:
    def __init__(self, surfaces: Sequence[Surface], world_from_sensor: Array) -> None:
        self.surfaces = surfaces
        self.triangles = sum(len(surface.faces) for surface in surfaces)
        if self.triangles > MAX_TRIANGLES:
            raise SynMotorError(
                f"{self.triangles:,} triangles are more than the limit of {MAX_TRIANGLES:,}"
            )
        # Single precision only after the move, so that a scene far from the origin loses nothing.
        turn, position = world_from_sensor[:3, :3], world_from_sensor[:3, 3]
        self.vertices = [((s.vertices - position) @ turn).astype(np.float32) for s in surfaces]
        # Robust: without it, a ray through an edge can slip between two triangles.
        self._scene = rtcore_scene.EmbreeScene(robust=True)
        self._meshes = [
            mesh_construction.TriangleMesh(self._scene, vertices, surface.faces)
            for vertices, surface in zip(self.vertices, surfaces, strict=True)
        ]

    def cast(self, directions: Floats, origins: Floats | None = None) -> Hits:
        """From the sensor's centre, or from one origin, or from one for each ray."""
        count = len(directions)
        starts = np.broadcast_to(np.zeros(3, "f4") if origins is None else origins, (count, 3))
        hits = Hits(
            np.empty(count, "f4"),
            np.empty(count, "i4"),
            np.empty(count, "i4"),
            np.empty((count, 3), "f4"),
        )
        for block in (slice(start, start + BLOCK) for start in range(0, count, BLOCK)):
            found = self._scene.run(starts[block].copy(), directions[block].copy(), output=1)
            for array, key in zip(hits, ("tfar", "geomID", "primID", "Ng"), strict=True):
                array[block] = found[key]
        hits.distance[hits.surface < 0] = np.nan
        return hits


def dot(a: Floats, b: Floats) -> Floats:
    """Row by row. Written out, so that its rounding is the same in every numpy."""
    return np.asarray(a[:, 0] * b[:, 0] + a[:, 1] * b[:, 1] + a[:, 2] * b[:, 2])


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(dot(vectors, vectors))[:, None]
