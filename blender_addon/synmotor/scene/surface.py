"""What a sensor sees: labelled triangle meshes, in metres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import SynMotorError
from ..motor.layout import Array
from ..motor.materials import GREY, Material

MAX_LABEL, MAX_INSTANCE = 255, 65535


@dataclass(frozen=True, eq=False)
class Surface:
    """Both sides of a triangle are seen. Only the structured-light camera heeds the material."""

    vertices: Array
    faces: NDArray[np.int32]
    label: int = 0
    instance: int = 0
    material: Material = GREY
    name: str = "a surface"

    def __post_init__(self) -> None:
        vertices, faces = np.asarray(self.vertices, float), np.asarray(self.faces)
        if any(array.ndim != 2 or array.shape[1] != 3 for array in (vertices, faces)):
            self._refuse(f"has vertices {vertices.shape} and faces {faces.shape}, not both N x 3")
        if faces.size == 0 or faces.dtype.kind not in "iu":
            self._refuse("has no triangles, or their corners are not whole numbers")
        if faces.min() < 0 or faces.max() >= len(vertices):  # the ray caster would read past them
            self._refuse(f"has a triangle with a corner outside its {len(vertices)} vertices")
        if not np.isfinite(vertices).all():
            self._refuse("has a vertex that is not finite")
        if not (0 <= self.label <= MAX_LABEL and 0 <= self.instance <= MAX_INSTANCE):
            self._refuse(
                f"has label {self.label} and instance {self.instance}; "
                f"they run from 0 to {MAX_LABEL} and {MAX_INSTANCE}"
            )
        object.__setattr__(self, "vertices", vertices)
        object.__setattr__(self, "faces", np.ascontiguousarray(faces, np.int32))

    def _refuse(self, problem: str) -> None:
        raise SynMotorError(f"{self.name} {problem}")
