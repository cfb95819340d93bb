"""Join shards that were made in folders of their own."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import SynMotorError
from . import folder, views
from .batch import Progress
from .claims import Claim, claimed, manifest_in, refuse_too_little_disk
from .files import json_bytes
from .object_views import made_from
from .sample import RECORD
from .sample_folder import sample_folder

_PROGRESS_KEYS = ("count", "planned", "finished", "objects", "failed", "generator_version")


def _manifest(path: Path) -> dict[str, Any] | None:
    kind = views if (path / views.MANIFEST).is_file() else folder
    return manifest_in(path, kind.MANIFEST, kind.FORMAT, "data set")


def _meshes(manifest: dict[str, Any]) -> list[dict[str, str]]:
    listed = manifest.get("objects", []) + manifest.get("failed", [])
    return sorted(listed, key=lambda each: each["name"])


def _alike(paths: Sequence[Path]) -> list[dict[str, Any]]:
    manifests: list[dict[str, Any]] = []
    for path in paths:
        if not (found := _manifest(path)):
            raise SynMotorError(f"{path} is no shard: it is empty or absent")
        manifests.append(found)
        ours, first = (each | {"meshes": _meshes(each)} for each in (found, manifests[0]))
        if other := [k for k in first if k not in _PROGRESS_KEYS and ours.get(k) != first[k]]:
            raise SynMotorError(f"{path} and {paths[0]} differ in their {other[0]}")
    return manifests


def _copy(claim: Claim, sources: dict[str, Path], progress: Progress) -> None:
    wanted = {name: path for name, path in sources.items() if not (claim.folder / name).exists()}
    files = (file for path in wanted.values() for file in (path, *path.rglob("*")))
    refuse_too_little_disk(claim.folder, sum(file.stat().st_size for file in files))
    for done, (name, source) in enumerate(wanted.items(), start=1):
        (shutil.copytree if source.is_dir() else shutil.copy)(source, claim.staging / "copy")
        (claim.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (claim.staging / "copy").rename(claim.folder / name)
        progress(done, len(wanted))


def _found(name: str, holders: Sequence[Path]) -> Path:
    if not holders:
        raise SynMotorError(f"no shard has {name}; finish the shards, and name them all")
    return holders[0] / name


def join(
    out: Path | str, shards: Sequence[Path | str], progress: Progress = lambda *_: None
) -> int:
    """Copy them into one set; returns its number of samples or objects. `out` may be a shard."""
    out, paths = Path(out), [Path(shard) for shard in shards]
    paths = [out] * bool(_manifest(out)) + paths
    manifests = _alike(paths)
    manifest, sources = manifests[0], {}
    if of_views := manifest["format"] == views.FORMAT:
        failed = {each["name"] for found in manifests for each in found["failed"]}
        for mesh in (each for each in _meshes(manifest) if each["name"] not in failed):
            name = f"{mesh['name']}.npz"
            sources[name] = _found(
                name, [p for p in paths if made_from(p / name) == mesh["sha256"]]
            )
        count, sources["rays.npy"] = len(sources), paths[0] / "rays.npy"
    else:
        count = max(max(found["count"], found.get("planned", 0)) for found in manifests)
        for name in (sample_folder(Path(), index).as_posix() for index in range(count)):
            sources[name] = _found(name, [p for p in paths if (p / name / RECORD).exists()])
    with claimed(out) as claim:
        claim.put((views if of_views else folder).MANIFEST, json_bytes(manifest))
        _copy(claim, sources, progress)
        if of_views:
            views.write_manifest(claim, manifest, _meshes(manifest), failed)
        else:
            folder.finish(claim, manifest, count)
    return count
