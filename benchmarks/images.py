"""One labelled 1280 x 960 image, against BlenderProc's. Run alone, it compares our qualities."""

import contextlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from timing import Comparison, Given

from synmotor.blender.blenderproc import BlenderProc
from synmotor.blender.cycles import Cycles, Effort
from synmotor.dataset import Settings
from synmotor.dataset.annotations import box_of
from synmotor.dataset.images import RGB, Shot, read_image, shot_of, write_images
from synmotor.dataset.sample import GivenMotor, staged
from synmotor.motor import sample_spec
from synmotor.sensors import Sensor
from synmotor.sensors.film import develop

Row = tuple[str, float, float]  # its name, seconds and PSNR
SEED, GOOD_DB = 11, 36
CONVERGED = Effort(256, thorough=True)
RNG = np.random.default_rng(0)  # the benchmark's look draws nothing from it


def shot(seed: int, quality: str = "standard") -> Shot:
    settings = Settings.from_dict({"image": {"quality": quality}})
    scene, _, sensor = staged(GivenMotor(sample_spec(seed, 0, settings)), settings, seed, 0)
    return shot_of(scene, sensor, settings.image, seed, 0, 0)


def in_box(whole: Shot) -> tuple[tuple[slice, slice], Shot]:
    """The motor's box, and a shot of only those pixels with other random numbers."""
    x, y, width, height = box_of(whole.truth.labels > 0)
    pinhole = np.subtract(whole.camera.pinhole, (0, 0, x, y))
    camera = Sensor(width=width, height=height, intrinsics=tuple(pinhole))
    return np.s_[y : y + height, x : x + width], replace(whole, camera=camera, seed=1)


def psnr(pixels: np.ndarray, converged: np.ndarray) -> float:
    return float(10 * np.log10(255**2 / np.mean(np.square(pixels - converged.astype(float)))))


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def ours(seed: int, folder: Path, *qualities: str) -> Iterator[Row]:
    cycles = Cycles(folder)
    window, boxed = in_box(shot(seed))
    converged = develop(cycles(boxed, CONVERGED), boxed.look, RNG)
    for quality in qualities:
        cycles(in_box(shot(seed + 1))[1], Effort(1))  # so that the scene is loaded anew
        seconds, _ = timed(lambda q: write_images(folder, shot(seed, q), cycles, RNG), quality)
        yield f"`{quality}`", seconds, psnr(read_image(folder / RGB)[window], converged)


def theirs(seed: int, folder: Path) -> Iterator[Row]:
    bpy.context.scene.render.use_border = False  # ours leaves it on
    peer, whole = BlenderProc(folder), shot(seed)
    (window, boxed), renderer = in_box(whole), peer.bproc.renderer
    peer.show(whole)
    renderer.enable_depth_output(activate_antialiasing=False)
    renderer.enable_normals_output()

    def image(of: Shot) -> np.ndarray:
        peer.show(of)
        renderer.enable_segmentation_output(["category_id", "instance", "name"])
        outputs = peer.render()
        colours = develop(outputs.pop("light"), of.look, RNG)
        masks = outputs["instance_segmaps"], outputs["instance_attribute_maps"]
        peer.bproc.writer.write_coco_annotations(str(folder), *masks, [colours])
        peer.bproc.writer.write_hdf5(str(folder), outputs)
        return colours

    seconds, converged = timed(image, whole)
    yield "BlenderProc, defaults", seconds, np.inf
    converged = converged[window]
    for samples in range(1, 65):
        renderer.set_max_amount_of_samples(samples)
        if psnr(image(boxed), converged) >= GOOD_DB:
            break
    seconds, pixels = timed(image, replace(whole, seed=1))
    yield f"BlenderProc, {samples} samples", seconds, psnr(pixels[window], converged)


def comparisons(given: Given) -> Iterator[Comparison]:
    ((_, seconds, db),) = ours(SEED, given.folder, "standard")
    for name, peer_seconds, peer_db in theirs(SEED, given.folder):
        peer = f"{name}: {peer_db:.1f} dB" if np.isfinite(peer_db) else name
        yield Comparison(
            f"A labelled image of 1280 x 960: {db:.1f} dB", seconds, peer, peer_seconds
        )


def main() -> None:
    with os.fdopen(os.dup(1), "w") as out, Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)  # Blender's progress
        print("| | Time against `standard` | PSNR (dB) |\n|---|---|---|", file=out)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            standard = 0.0
            for name, seconds, db in ours(SEED, Path(folder), "standard", "draft", "high"):
                ratio = seconds / (standard := standard or seconds)
                print(f"| {name} | {ratio:.1f} | {db:.1f} |", file=out, flush=True)


if __name__ == "__main__":
    main()
