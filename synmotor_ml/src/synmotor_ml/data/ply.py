"""The header of a usual PLY file: its vertices come first, and have no lists."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_MOST_BYTES = 1 << 14
_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}
_TYPES |= {np.dtype(code).name: code for code in _TYPES.values()}
_REMARKS = r"(?:(?:comment|obj_info).*\n)*"
_HEADER = re.compile(
    rf"ply\s+format (ascii|binary_little|binary_big).*\n{_REMARKS}element vertex (\d+)\s*\n"
    rf"((?:property (?:{'|'.join(_TYPES)}) \S+ *\r?\n)+){_REMARKS}"
    r"(?:element .*\n(?s:.*?))?end_header[ \r]*\n"
)


class Vertices(NamedTuple):
    is_text: bool
    length: int
    point: np.dtype[Any]
    start: int

    def whole_in(self, path: Path) -> int:
        return min((path.stat().st_size - self.start) // self.point.itemsize, self.length)

    def mapped(self, path: Path) -> NDArray[Any]:
        return np.asarray(np.memmap(path, self.point, "r", self.start, self.length))


def vertices_in(path: Path) -> Vertices | None:
    with path.open("rb") as file:
        if not (header := _HEADER.match(file.read(_MOST_BYTES).decode("latin-1"))):
            return None
    order = ">" if header[1] == "binary_big" else "<"
    fields = {name: order + _TYPES[kind] for kind, name in re.findall(r"y (\w+) (\S+)", header[3])}
    if len(fields) < header[3].count("\n"):  # a name stands twice
        return None
    return Vertices(header[1] == "ascii", int(header[2]), np.dtype([*fields.items()]), header.end())
