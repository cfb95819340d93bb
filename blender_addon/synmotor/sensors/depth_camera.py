"""The benchmark's sensor: one ray through each pixel's centre, with range noise."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..motor.model import METRES_PER_CM
from ..params import Params, Span, param
from ..scene import Scene
from ..scene.transforms import apply, inverse
from .rays import Floats, RayCaster

# One point, as it is stored in a PLY file.
POINT = np.dtype([("xyz", "<f4", 3), ("label", "u1"), ("instance", "<u2")])
Records = NDArray[Any]  # of POINT
_BLOCK = 1 << 15  # rays at a time: their arrays stay in the processor's cache


@dataclass(frozen=True, kw_only=True)
class NoiseRanges(Params):
    """All three are added to every point."""

    sigma_cm: Span = param(
        "span", (0.02, 0.12), "Range Noise", "Gaussian, along the ray; drawn once a scan",
        0, 1, "cm",
    )  # fmt: skip
    across_cm: float = param(
        "number", 0.02, "Jitter Across", "Uniform, to each side across the view", 0, 1, "cm"
    )
    along_cm: float = param(
        "number", 0.1, "Jitter Along", "Uniform, to each side along the view", 0, 1, "cm"
    )


@dataclass(frozen=True, eq=False)
class Scan:
    """`points` are in the camera's frame, row by row. A miss leaves none."""

    points: Records
    sigma_cm: float


@lru_cache(maxsize=1)
def _pixel_rays(width: int, height: int, focal_px: float) -> tuple[Floats, Floats]:
    """Directions with z = 1, so that the distance travelled is the depth, and their lengths."""
    x, y = ((np.arange(size) - (size - 1) / 2) / focal_px for size in (width, height))
    rays = np.stack(np.broadcast_arrays(x, y[:, None], 1), axis=-1).reshape(-1, 3)
    return rays.astype(np.float32), np.linalg.norm(rays, axis=1).astype(np.float32)


def scan(scene: Scene, noise: NoiseRanges, rng: np.random.Generator) -> Scan:
    camera, parts = scene.camera, scene.motor.parts.values()
    camera_from_world = inverse(camera.world_from_camera)
    camera_from_motor = camera_from_world @ scene.world_from_motor
    caster = RayCaster(
        [(apply(camera_from_motor, part.vertices), part.faces) for part in parts]
        + [(apply(camera_from_world, body.vertices), body.faces) for body in scene.fixture]
    )
    background = [0] * len(scene.fixture)
    labels = np.array([part.label for part in parts] + background, np.uint8)
    instances = np.array([part.instance for part in parts] + background, np.uint16)

    sigma_cm = round(rng.uniform(*noise.sigma_cm), 5)
    jitter = np.array([noise.across_cm, noise.across_cm, noise.along_cm]) * 2 * METRES_PER_CM
    jitters = np.tile(jitter.astype(np.float32), (_BLOCK, 1))
    all_rays, all_lengths = _pixel_rays(camera.width, camera.height, camera.focal_px)
    points, count = np.empty(len(all_rays), POINT), 0
    for start in range(0, len(all_rays), _BLOCK):
        rays, lengths = all_rays[start : start + _BLOCK], all_lengths[start : start + _BLOCK]
        depth, mesh = caster.cast(rays)
        error = rng.standard_normal(len(rays), np.float32) * np.float32(sigma_cm * METRES_PER_CM)
        xyz = (rng.random(rays.shape, np.float32) - np.float32(0.5)) * jitters[: len(rays)]
        if not (hit := mesh >= 0).all():
            rays, lengths, depth = rays[hit], lengths[hit], depth[hit]
            mesh, error, xyz = mesh[hit], error[hit], xyz[hit]
        depth += error / lengths
        block = points[count : count + len(rays)]
        for axis in range(3):
            block["xyz"][:, axis] = xyz[:, axis] + rays[:, axis] * depth
        block["label"], block["instance"] = labels.take(mesh), instances.take(mesh)
        count += len(block)
    return Scan(points[:count], sigma_cm)
