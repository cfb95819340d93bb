"""Cast rays from the origin at triangle meshes."""

from collections.abc import Iterable

import numpy as np
from embreex import mesh_construction, rtcore_scene
from numpy.typing import NDArray

from ..motor.layout import Array

Floats = NDArray[np.float32]


class RayCaster:
    def __init__(self, meshes: Iterable[tuple[Array, NDArray[np.int32]]]) -> None:
        """`meshes` are (vertices, faces), in the sensor's frame."""
        # Robust: without it, a ray through an edge can slip between two triangles.
        self._scene = rtcore_scene.EmbreeScene(robust=True)
        self._meshes = [
            mesh_construction.TriangleMesh(self._scene, vertices.astype(np.float32), faces)
            for vertices, faces in meshes
        ]

    def cast(self, directions: Floats) -> tuple[Floats, NDArray[np.int32]]:
        """How many of its own lengths each ray travels, and the mesh that it hits (-1: none)."""
        hits = self._scene.run(np.zeros_like(directions), directions, output=1)
        return hits["tfar"], hits["geomID"]
