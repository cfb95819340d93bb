"""One mesh's partial views, from the corners of a tessellated sphere."""

import io
import zipfile
from dataclasses import dataclass, replace
from itertools import combinations, product
from pathlib import Path

import numpy as np

from ..errors import SynMotorError, describe
from ..motor.layout import Array
from ..params import MAX_SEED, Params, param
from ..scene import Surface, look_at
from ..sensors import Sensor
from ..sensors.placing import bounds_of, distance_to_see
from ..sensors.rays import dot
from ..sensors.scanning import rays_of, scans_from
from .mesh_formats import Y_UP_FROM_Z_UP
from .mesh_objects import Y_UP_SUFFIXES
from .mesh_reader import read_meshes

VIEW_CAMERA = Sensor(width=96, height=96, field_of_view_deg=40, max_range_m=1e4)
_STEPS_ACROSS = 4096  # of a stored distance, over the object; finer ones would only take room


@dataclass(frozen=True, kw_only=True)
class ViewOptions(Params):
    views: int = param(
        "choice", 25, "Views", "The sphere's corners on and above its equator, or all",
        choices={25: "25", 42: "42"},
    )  # fmt: skip
    size_m: float = param(
        "number", 1.0, "Size", "Each object is scaled to a sphere this wide", 0.001, 100, "m"
    )
    up: str = param(
        "choice", "z", "Up", "The meshes' upward axis; in glTF it is always y",
        choices={"z": "Z", "y": "Y"},
    )  # fmt: skip
    seed: int = param("whole", 0, "Seed", "Chooses the sensor's noise", 0, MAX_SEED)

    def directions(self) -> Array:
        """Towards each camera, with z up: from the top down, and by azimuth within a ring."""
        golden = (1 + 5**0.5) / 2
        signs = product((-1, 1), (-1, 1), range(3))
        corners = [np.roll((0, a, b * golden), axis) for a, b, axis in signs]
        edges = [a + b for a, b in combinations(corners, 2) if np.isclose(a @ b, golden)]
        points = np.array(corners + edges)
        points = (points / np.linalg.norm(points, axis=1, keepdims=True)).round(12) + 0.0
        azimuth = np.arctan2(points[:, 1], points[:, 0]) % (2 * np.pi)
        return points[np.lexsort((azimuth, -points[:, 2]))][: self.views]

    def poses(self, sensor: Sensor) -> Array:
        """world_from_sensor, with the object's centre at the origin."""
        away = distance_to_see(self.size_m / 2, sensor)
        if away + self.size_m / 2 > sensor.max_range_m:
            raise SynMotorError(
                f"an object of {self.size_m:g} m fits the view from {away:.3g} m, too far for the "
                f"sensor's range of {sensor.max_range_m:g} m; give a smaller size_m"
            )
        return np.array([look_at(away * towards, (0, 0, 0)) for towards in self.directions()])


def _centred(mesh: Path, options: ViewOptions) -> list[Surface]:
    surfaces = []
    for surface in read_meshes([mesh]):
        # Vertices that no triangle uses must not count towards the size.
        used = np.zeros(len(surface.vertices), bool)
        used[surface.faces] = True
        vertices = surface.vertices[used]
        if options.up == "y" and mesh.suffix.lower() not in Y_UP_SUFFIXES:
            vertices = vertices @ Y_UP_FROM_Z_UP[:3, :3]
        surfaces.append(
            replace(surface, vertices=vertices, faces=(np.cumsum(used) - 1)[surface.faces])
        )
    centre = bounds_of(surfaces).mean(axis=0)
    radius = max(np.linalg.norm(each.vertices - centre, axis=1).max() for each in surfaces)
    if not 0 < radius < np.inf:
        raise SynMotorError(f"{mesh} has no size that can be scaled")
    scale = options.size_m / 2 / radius
    return [replace(each, vertices=(each.vertices - centre) * scale) for each in surfaces]


def write_object_views(
    target: Path, mesh: Path, sha256: str, options: ViewOptions, sensor: Sensor
) -> str | None:
    """Returns what is wrong with the mesh, if it gives no views."""
    try:
        surfaces = _centred(mesh, options)
        scans = scans_from(
            surfaces, sensor, options.poses(sensor), options.seed, int(sha256[:8], 16)
        )
        rays = np.asfortranarray(rays_of(sensor)[0])
        along = np.array([dot(each.xyz(), rays) for each in scans]) / dot(rays, rays)
    except (SynMotorError, OSError) as error:
        return describe(error)
    if not (seen := along > 0).any():
        return f"{mesh} has no surface that the sensor can see"
    step_m = max(options.size_m / _STEPS_ACROSS, float(along[seen].max()) / 65535)
    steps = np.where(seen, np.rint(along / step_m), 0).astype(np.uint16)
    arrays = {"steps": steps.reshape(-1, *sensor.shape), "step_m": step_m, "sha256": sha256}
    # The headers that np.savez writes differ from one release of Python to the next.
    with zipfile.ZipFile(target, "w") as archive:
        for name, array in arrays.items():
            np.save(data := io.BytesIO(), np.asarray(array))
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), data.getvalue(), zipfile.ZIP_DEFLATED)
    return None


def made_from(path: Path) -> str | None:
    """The SHA-256 of the mesh that these views show; None if they are absent or cut off."""
    try:
        with np.load(path) as stored:
            return str(stored["sha256"])
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
