"""OpenPCDet's layout for custom data sets: clouds and upright boxes, in the world frame."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...scene.transforms import apply, rotation
from ..stored import DataSet
from ..tables import sample_id


def write(data: DataSet, folder: Path, outputs: list[str]) -> Iterator[None]:
    for name in "points", "labels", "ImageSets":
        (folder / name).mkdir()
    splits = data.splits()
    for split in dict.fromkeys(splits):
        ids = (f"{sample_id(index)}\n" for index, of in enumerate(splits) if of == split)
        (folder / "ImageSets" / f"{split}.txt").write_bytes("".join(ids).encode())
    for index in range(len(data)):
        record, points = data.record(index), data.cloud(index, outputs[0])
        camera = np.array(record["world_from_camera"])
        with_intensity = np.zeros((len(points), 4), np.float32)
        with_intensity[:, :3] = apply(camera, points["xyz"])
        np.save(folder / "points" / f"{record['id']}.npy", with_intensity)
        # Its boxes turn only about z: each is the least one round ours that heads along the shaft.
        shaft = np.array(record["world_from_motor"])[:3, 2]
        heading, lines = math.atan2(shaft[1], shaft[0]), []
        for box in record["boxes"]:
            axes = rotation("z", -math.degrees(heading)) @ camera[:3, :3] @ box["rotation"]
            numbers = *apply(camera, np.array(box["center"])), *np.abs(axes) @ box["size"], heading
            lines.append(" ".join([*(f"{number:.6f}" for number in numbers), box["class"]]) + "\n")
        (folder / "labels" / f"{record['id']}.txt").write_bytes("".join(lines).encode())
        yield
