"""BlenderProc's layout: one HDF5 file an image, with its keys and its conventions."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...errors import SynMotorError
from ...motor import CLASSES, INSTANCES
from ...motor.model import kind_of
from ..cloud_formats import BLENDER_AXES
from ..images import DEPTH, INSTANCE_MASK, NORMALS, RGB, SEGMENTATION, read_image, read_normals
from ..stored import DataSet

_AS_STORED = {
    "colors": RGB,
    "depth": DEPTH,
    "category_id_segmaps": SEGMENTATION,
    "instance_segmaps": INSTANCE_MASK,
}


def write(data: DataSet, folder: Path, outputs: list[str]) -> Iterator[None]:
    try:
        import h5py
    except ImportError:
        raise SynMotorError("this format needs h5py: install the extra synmotor[hdf5]") from None
    for index, split in enumerate(data.splits()):
        arrays = {key: read_image(data.file(index, name)) for key, name in _AS_STORED.items()}
        normals = read_normals(data.file(index, NORMALS)) * BLENDER_AXES.astype(np.float32)
        arrays["normals"] = normals / 2 + 0.5
        instances = [
            {"idx": id, "category_id": CLASSES.index(kind_of(INSTANCES[id])), "name": INSTANCES[id]}
            for id in np.flatnonzero(np.bincount(arrays["instance_segmaps"].ravel())).tolist()
        ]
        (folder / split).mkdir(exist_ok=True)
        with h5py.File(folder / split / f"{index}.hdf5", "w") as file:
            for key, array in arrays.items():
                file.create_dataset(key, data=array, compression="gzip", compression_opts=1)
            file["instance_attribute_maps"] = np.bytes_(json.dumps(instances))
        yield
