"""Make a set of partial views from a folder of class folders, or finish or extend one."""

import io
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__
from ..cores import available_cores
from ..errors import SynMotorError
from ..sensors import Sensor
from ..sensors.scanning import rays_of
from .batch import Progress, held, manifest_in, put, refuse_differences, run_batch
from .files import json_bytes
from .generate import Run
from .mesh_classes import ClassedMesh, classed_meshes
from .object_views import VIEW_CAMERA, ViewOptions, made_from
from .workers import PYTHON_WORKER, Worker, WorkerEnded

FORMAT, FORMAT_VERSION, MANIFEST = "synmotor-views", 1, "views.json"


@dataclass(frozen=True)
class MadeViews:
    objects: int  # in the set
    made: int  # of them, by this run
    left_out: dict[str, str]  # why each of these meshes has no views


def _earlier_splits(out: Path, options: ViewOptions, sensor: Sensor) -> dict[str, str]:
    """Raises unless the folder is new, empty, or a set with the same options."""
    if not (found := manifest_in(out, MANIFEST, FORMAT, "set of views")):
        return {}
    try:
        pairs = [("format_version", found["format_version"], FORMAT_VERSION)]
        if found["format_version"] == FORMAT_VERSION:
            pairs = ViewOptions.from_dict(found["options"]).differences(options)
            pairs += Sensor.from_dict(found["sensor"]).differences(sensor)
        refuse_differences(out, [f"{name} {a}, not {b}" for name, a, b in pairs])
        return {each["name"]: each["split"] for each in found["objects"] + found["failed"]}
    except KeyError as error:
        raise SynMotorError(f"{out / MANIFEST} is damaged: it has no {error}") from None


def make_views(
    meshes: Path | str,
    out: Path | str,
    options: ViewOptions | None = None,
    sensor: Sensor = VIEW_CAMERA,
    *,
    workers: int = 0,
    progress: Progress = lambda done, total: None,
) -> MadeViews:
    """A mesh that cannot be read is left out, and the others go on."""
    folder, out, options = Path(meshes), Path(out), options or ViewOptions()
    processes = Run(workers=workers).workers or available_cores()
    common = {"options": options.to_dict(), "sensor": sensor.to_dict()}
    manifest: dict[str, Any] = {"format": FORMAT, "format_version": FORMAT_VERSION}
    manifest |= {"generator_version": __version__, **common}
    manifest["world_from_sensor"] = options.poses(sensor).tolist()
    earlier = _earlier_splits(out, options, sensor)
    found, left_out = classed_meshes(folder, earlier)
    if lost := sorted(earlier.keys() - {m.name for m in found} - left_out.keys()):
        if len(lost) == len(earlier):
            raise SynMotorError(f"{out} has the views of other meshes; choose another folder")
        left_out |= {name: f"{folder / name} is no longer there" for name in lost}

    def write_manifest(finished: bool) -> int:
        objects = [asdict(mesh) for mesh in found if mesh.name not in left_out]
        failed = [asdict(mesh) for mesh in found if mesh.name in left_out]  # they keep their split
        lists = {"finished": finished, "objects": objects, "failed": failed}
        put(out, MANIFEST, json_bytes(manifest | lists))
        return len(objects)

    def make(worker: Worker, mesh: ClassedMesh, staged: Path) -> None:
        source, target = folder / mesh.name, out / f"{mesh.name}.npz"
        task = {"staged": str(staged), "mesh": str(source), "sha256": mesh.sha256}
        try:
            problem = worker.do("views", str(source), common | task)
        except WorkerEnded as error:
            problem = str(error)
        if problem:
            left_out[mesh.name] = problem
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(target)

    with held(out):
        _earlier_splits(out, options, sensor)  # another run may have come between
        tasks = [mesh for mesh in found if made_from(out / f"{mesh.name}.npz") != mesh.sha256]
        write_manifest(finished=not tasks)
        np.save(rays := io.BytesIO(), rays_of(sensor)[0].reshape(*sensor.shape, 3))
        put(out, "rays.npy", rays.getvalue())

        def report(made: int) -> None:
            progress(len(found) - len(tasks) + made, len(found))

        report(0)
        run_batch(out, tasks, make, PYTHON_WORKER, processes, report)
        if not (objects := write_manifest(finished=True)):
            raise SynMotorError(f"no mesh gave any views; {min(left_out.items())[1]}")
    made = sum(mesh.name not in left_out for mesh in tasks)
    return MadeViews(objects, made, dict(sorted(left_out.items())))
