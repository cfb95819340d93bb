"""Make a set of partial views from a folder of class folders, or finish or extend one."""

import io
import math
from collections.abc import Container
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import __version__
from ..errors import SynMotorError
from ..sensors import Sensor
from ..sensors.scanning import rays_of
from .batch import Progress, Spread, run_batch
from .claims import Claim, Shard, claimed, manifest_in, refuse_differences, refuse_too_little_disk
from .files import json_bytes, read_json
from .mesh_classes import ClassedMesh, classed_meshes
from .object_views import VIEW_CAMERA, ViewOptions, made_from
from .workers import Worker, WorkerEnded

FORMAT, FORMAT_VERSION, MANIFEST = "synmotor-views", 1, "views.json"
_BYTES_A_RAY = 0.2  # of views without noise; others take more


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


def write_manifest(
    claim: Claim, manifest: dict[str, Any], meshes: list[dict[str, str]], failed: Container[str]
) -> int:
    """Returns the number of objects. The meshes that `failed` are listed to keep their split."""
    objects = [mesh for mesh in meshes if mesh["name"] not in failed]
    finished = all(
        made_from(claim.folder / f"{o['name']}.npz") == o["sha256"] for o in objects[::-1]
    )
    lists = {"objects": objects, "failed": [mesh for mesh in meshes if mesh["name"] in failed]}
    claim.put(MANIFEST, json_bytes(manifest | {"finished": finished} | lists))
    return len(objects)


def make_views(
    meshes: Path | str,
    out: Path | str,
    options: ViewOptions | None = None,
    sensor: Sensor = VIEW_CAMERA,
    *,
    workers: int = 0,
    shard: str = "",
    ray: str = "",
    progress: Progress = lambda done, total: None,
) -> MadeViews:
    """A mesh that cannot be read is left out, and the others go on."""
    folder, out, options = Path(meshes), Path(out), options or ViewOptions()
    spread, part = Spread(workers=workers, shard=shard, ray=ray), Shard.named(shard)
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

    own = [found[place] for place in part.places(len(found))]

    def note_progress(claim: Claim) -> int:
        stored = read_json(out / MANIFEST, "restore it") if (out / MANIFEST).exists() else {}
        of_other_shards = {m["name"] for m in stored.get("failed", ())} - {m.name for m in own}
        return write_manifest(claim, manifest, [*map(asdict, found)], of_other_shards | {*left_out})

    def make(worker: Worker, mesh: ClassedMesh, staged: Path) -> None:
        source, target = (folder / mesh.name).absolute(), out / f"{mesh.name}.npz"
        task = {"staged": str(staged), "mesh": str(source), "sha256": mesh.sha256}
        if problem := worker.do("views", str(source), common | task):
            left_out[mesh.name] = problem
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(target)

    def give_up(mesh: ClassedMesh, error: WorkerEnded) -> None:
        left_out[mesh.name] = str(error)

    def report(made: int) -> None:
        progress(len(own) - len(tasks) + made, len(own))

    tasks = [mesh for mesh in own if made_from(out / f"{mesh.name}.npz") != mesh.sha256]
    refuse_too_little_disk(out, len(tasks) * options.views * math.prod(sensor.shape) * _BYTES_A_RAY)
    crew = spread.crew(None)
    with claimed(out, part) as claim:
        with claim.gate:
            _earlier_splits(out, options, sensor)  # another run may have come between
            note_progress(claim)
            np.save(rays := io.BytesIO(), rays_of(sensor)[0].reshape(*sensor.shape, 3))
            claim.put("rays.npy", rays.getvalue())
        report(0)
        run_batch(claim.staging, tasks, make, crew, report, give_up)
        with claim.gate:
            if not (objects := note_progress(claim)):
                raise SynMotorError(f"no mesh gave any views; {min(left_out.items())[1]}")
    made = sum(mesh.name not in left_out for mesh in tasks)
    return MadeViews(objects, made, dict(sorted(left_out.items())))
