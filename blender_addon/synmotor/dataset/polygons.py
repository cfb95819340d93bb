"""Faces of over three corners. trimesh makes a fan of each, which is wrong if it is concave."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from manifold3d import triangulate
from numpy.typing import NDArray

from ..motor.layout import Array

Polygons = Sequence[Sequence[int]]
_UNUSUAL_FACE = re.compile(rb"\nf(?:(?:[ \t]+[^\s-]+){3}[ \t]+\d|[^\n]*-)")
_PLY_CORNERS = ("vertex_indices", "vertex_index")


def _by_size(polygons: Polygons, fewest: int) -> Iterator[tuple[list[int], NDArray[np.intp]]]:
    """The numbers of those of one size, and their corners."""
    numbers = defaultdict[int, list[int]](list)
    for number, polygon in enumerate(polygons):
        numbers[len(polygon)].append(number)
    for alike in (of for size, of in numbers.items() if size >= fewest):
        yield alike, np.array([polygons[number] for number in alike], np.intp)


def _concave(vertices: Array, polygons: Polygons) -> dict[int, NDArray[np.int32]]:
    """For each whose fan would fold over, its triangles as places among its corners."""
    found = {}
    for numbers, corners in _by_size(polygons, 4):
        spokes = vertices[corners] - vertices[corners[:, :1]]
        fans = np.cross(spokes[:, 1:-1], spokes[:, 2:])
        normals = fans.sum(axis=1)
        for row in np.flatnonzero((np.einsum("ijk,ik->ij", fans, normals) < 0).any(axis=1)):
            axis = np.abs(normals[row]).argmax()
            plane = [(axis + 1) % 3, (axis + 2) % 3][:: int(np.sign(normals[row, axis]))]
            found[numbers[row]] = triangulate([np.ascontiguousarray(spokes[row][:, plane])])
    return found


def triangles_of(vertices: Array, polygons: Polygons) -> NDArray[np.intp]:
    concave = _concave(vertices, polygons)
    faces = [np.take(polygons[number], places) for number, places in concave.items()]
    for _, corners in _by_size(
        [p for number, p in enumerate(polygons) if number not in concave], 3
    ):
        faces += [corners[:, [0, n, n + 1]] for n in range(1, corners.shape[1] - 1)]
    return np.concatenate([*faces, np.empty((0, 3), np.intp)])


def plain_obj(text: bytes) -> bytes:
    """Without concave faces, and without corners counted backwards, which trimesh gets wrong."""
    if not _UNUSUAL_FACE.search(text):
        return text
    lines, points, faces = re.sub(rb"\\\r?\n", b" ", text).splitlines(), [], {}
    for number, line in enumerate(lines):
        key, *words = line.partition(b"#")[0].split() or [b""]
        if key == b"v":
            points.append(words[:3])
        elif key == b"f":
            counts = (int(word.partition(b"/")[0]) for word in words)
            faces[number] = [n - 1 if n > 0 else n + len(points) for n in counts]
    concave = _concave(np.array(points, float), list(faces.values()))
    for place, (number, face) in enumerate(faces.items()):
        pieces = np.take(face, concave[place]) if place in concave else [face]
        lines[number] = b"\n".join(b"f" + b"".join(b" %d" % (n + 1) for n in p) for p in pieces)
    return b"\n".join(lines)


def off_polygons(text: str) -> tuple[Array, Polygons]:
    lines = re.sub("#.*", "", text).partition("OFF")[2].splitlines()
    counts, *rows = [*filter(None, map(str.split, lines))] or [[]]
    points, faces = map(int, counts[:2])
    if len(listed := rows[points:][:faces]) < faces:
        raise ValueError(f"it has {len(listed)} of its {faces} faces")
    polygons = [[*map(int, row[1 : int(row[0]) + 1])] for row in listed]
    if polygons and len(polygons[-1]) < int(listed[-1][0]):
        raise ValueError("its last face lacks a corner")
    return np.array([row[:3] for row in rows[:points]], float).reshape(points, 3), polygons


def ply_polygons(path: Path, all_quads: bool) -> tuple[Array, Polygons, NDArray[Any] | None]:
    """And the vertices' colours. trimesh cannot read a binary file with faces of several sizes."""
    from plyfile import PlyData

    sizes = {"face": dict.fromkeys(_PLY_CORNERS, 4)} if all_quads else {}  # it can then map them
    ply = PlyData.read(str(path), known_list_len=sizes)
    points, faces = ply["vertex"].data, ply["face"].data

    def columns(*names: str) -> NDArray[Any]:
        return np.column_stack([points[name] for name in names])

    corners = faces[next(name for name in faces.dtype.names if name in _PLY_CORNERS)]
    colours = columns("red", "green", "blue") if "red" in points.dtype.names else None
    return columns(*"xyz").astype(float), corners, colours
