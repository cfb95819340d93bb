"""The layout of the BOP benchmark for 6D poses. Each motor is an object, and its views a scene."""

import shutil
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from manifold3d import Manifold

from ...errors import SynMotorError
from ...motor import GEOMETRY_VERSION, MotorSpec, build_motor
from ...motor.model import joined_arrays
from ...scene import Surface
from ...scene.staging import motor_surfaces
from ...scene.transforms import inverse, pose
from ...sensors import Sensor
from ..annotations import box_of, outline_alone
from ..files import json_bytes
from ..images import DEPTH, RGB, SEGMENTATION, read_image
from ..stored import DataSet

_MM = 1000
_FINEST_DEPTH_MM = 0.1
_NO_BOX = [-1, -1, -1, -1]


def _write_model(path: Path, surfaces: list[Surface]) -> dict[str, float]:
    """Returns its entry in models_info.json."""
    import trimesh

    vertices, faces = joined_arrays(surfaces)
    vertices = vertices * _MM
    colours = np.repeat([s.material.srgb for s in surfaces], [len(s.vertices) for s in surfaces], 0)
    mesh = trimesh.Trimesh(vertices, faces, vertex_colors=colours.astype(np.uint8), process=False)
    path.write_bytes(trimesh.exchange.ply.export_ply(mesh, vertex_normal=True))
    hull = np.asarray(Manifold.hull_points(vertices).to_mesh64().vert_properties)
    info = {"diameter": max(np.linalg.norm(hull - corner, axis=1).max() for corner in hull)}
    for axis, values in zip("xyz", vertices.T, strict=True):
        info |= {f"min_{axis}": values.min(), f"size_{axis}": np.ptp(values)}
    return {name: round(float(value), 4) for name, value in info.items()}


def _write_view(
    data: DataSet, index: int, scene: Path, model: list[Surface], centre: np.ndarray
) -> dict[str, Any]:
    """Returns its entry in each of the scene's files."""
    from PIL import Image

    record = data.record(index)
    name, image = f"{record['view']:06d}", record["image"]
    (fx, _, cx), (_, fy, cy), _ = image["K"]
    camera = Sensor(width=image["width"], height=image["height"], intrinsics=(fx, fy, cx, cy))
    camera_from_world = inverse(np.array(record["world_from_camera"]))
    camera_from_model = camera_from_world @ record["world_from_motor"] @ pose(np.eye(3), centre)

    depth_mm = read_image(data.file(index, DEPTH)) * _MM
    scale = max(_FINEST_DEPTH_MM, float(depth_mm.max()) / 0xFFFF)
    visible = read_image(data.file(index, SEGMENTATION)) > 0
    whole, left, top = outline_alone(model, camera, inverse(camera_from_model))
    outline = Image.new("1", (camera.width, camera.height))
    outline.paste(Image.fromarray(whole), (left, top))
    mask = np.asarray(outline) | visible
    shutil.copyfile(data.file(index, RGB), scene / "rgb" / f"{name}.png")
    for path, pixels in (
        (f"depth/{name}.png", np.rint(depth_mm / scale).astype(np.uint16)),
        (f"mask/{name}_000000.png", mask * np.uint8(255)),
        (f"mask_visib/{name}_000000.png", visible * np.uint8(255)),
    ):
        Image.fromarray(pixels).save(scene / path, compress_level=2)

    def moved(letters: str, matrix: np.ndarray) -> dict[str, list[float]]:
        turn, shift = matrix[:3, :3].ravel(), matrix[:3, 3] * _MM
        return {f"cam_R_{letters}": turn.tolist(), f"cam_t_{letters}": shift.tolist()}

    seen = int(visible.sum())
    info = {
        "bbox_obj": box_of(whole, left, top) if seen else _NO_BOX,
        "bbox_visib": box_of(visible) if seen else _NO_BOX,
        "px_count_all": (count := max(int(whole.sum()), seen)),
        "px_count_valid": int((mask & (depth_mm > 0)).sum()),
        "px_count_visib": seen,
        "visib_fract": seen / max(count, 1),
    }
    intrinsics = {"cam_K": np.ravel(image["K"]).tolist(), "depth_scale": scale}
    return {
        "scene_camera": intrinsics | moved("w2c", camera_from_world),
        "scene_gt": [{"obj_id": record["motor"] + 1, **moved("m2c", camera_from_model)}],
        "scene_gt_info": [info],
    }


def write(data: DataSet, folder: Path, outputs: list[str]) -> Iterator[None]:
    if data.manifest.get("geometry_version") != GEOMETRY_VERSION:
        raise SynMotorError(f"{data.path} has motors of a geometry that this SynMotor cannot build")
    (folder / "models").mkdir()
    splits, views = data.splits(), data.views
    models, targets = {}, []
    for number, indices in groupby(range(len(data)), lambda index: index // views):
        motor = build_motor(MotorSpec.from_dict(data.record(number * views)["spec"]))
        centre = motor.bounds.mean(axis=0)  # BOP's models have their origin there
        model = motor_surfaces(motor, pose(np.eye(3), -centre))
        models[number + 1] = _write_model(folder / "models" / f"obj_{number + 1:06d}.ply", model)
        scene, entries = folder / splits[number * views] / f"{number:06d}", {}
        for kind in "rgb", "depth", "mask", "mask_visib":
            (scene / kind).mkdir(parents=True)
        for view, index in enumerate(indices):
            entries[view] = _write_view(data, index, scene, model, centre)
            # BOP scores only what shows at least a tenth of itself.
            if splits[index] == "test" and entries[view]["scene_gt_info"][0]["visib_fract"] >= 0.1:
                ids = {"scene_id": number, "im_id": view, "obj_id": number + 1}
                targets.append(ids | {"inst_count": 1})
            yield
        for name in entries[0]:
            by_view = {view: entry[name] for view, entry in entries.items()}
            (scene / f"{name}.json").write_bytes(json_bytes(by_view))
    (folder / "models" / "models_info.json").write_bytes(json_bytes(models))
    (folder / "test_targets_bop19.json").write_bytes(json_bytes(targets))
