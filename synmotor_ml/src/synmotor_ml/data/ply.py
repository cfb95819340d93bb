"""A data set's binary PLY clouds, mapped and not read: a sample needs few of the points."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

Records = NDArray[Any]  # one a point
REMAKE = "run `synmotor generate` again to have it made anew"
_TYPES = {"float": "<f4", "double": "<f8", "uchar": "u1", "ushort": "<u2", "int": "<i4"}
_HEADER = re.compile(
    rb"ply\nformat binary_little_endian 1\.0\n(?:comment .*\n)*element vertex (\d+)\n"
    rb"((?:property (?:%s) \w+\n)+)end_header\n" % "|".join(_TYPES).encode()
)


def map_cloud(path: Path) -> Records:
    """Records with at least x, y, z and label."""
    if not path.is_file():
        raise InputError(f"{path} is missing; {REMAKE}")
    with path.open("rb") as file:
        header = _HEADER.match(file.read(4096))
    fields = re.findall(r"property (\w+) (\w+)", header[2].decode()) if header else []
    if not header or not {"x", "y", "z", "label"} <= {name for _, name in fields}:
        raise InputError(f"{path} is not a labelled cloud, or is cut off; delete it and {REMAKE}")
    point, count = np.dtype([(name, _TYPES[kind]) for kind, name in fields]), int(header[1])
    found = (path.stat().st_size - header.end()) // point.itemsize
    if found < count:
        raise InputError(
            f"{path} is cut off: it has {found} of its {count} points; delete it and {REMAKE}"
        )
    if count == 0:
        raise InputError(f"{path} has no points")
    return np.memmap(path, point, "r", header.end(), count)


def positions(points: Records) -> NDArray[np.float64]:
    return np.stack([points[axis] for axis in "xyz"], dtype=np.float64).T
