"""Meshes whose faces are not all triangles: their area is known in closed form."""

import numpy as np
import pytest
from helpers import shared
from hypothesis import given
from hypothesis import strategies as st
from plyfile import PlyData, PlyElement
from scipy.spatial.transform import Rotation

from synmotor.dataset import read_meshes
from synmotor.errors import SynMotorError
from synmotor_ml.data.scans import read_scan


def area(path):
    a, b, c = np.concatenate([s.vertices[s.faces] for s in read_meshes([path])]).transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def write(path, vertices, faces):
    points = [" ".join(map(str, vertex)) for vertex in vertices]
    if path.suffix == ".ply":
        lists = np.array([(face,) for face in faces], [("vertex_indices", object)])
        columns = np.rec.fromarrays(np.transpose(vertices), names="x,y,z")
        elements = PlyElement.describe(columns, "vertex"), PlyElement.describe(lists, "face")
        PlyData(elements, text=path.stem == "text").write(path)
    elif path.suffix == ".off":
        rows = [" ".join(map(str, [len(face), *face])) for face in faces]
        path.write_text("\n".join([f"OFF\n{len(points)} {len(faces)} 0", *points, *rows]))
    else:
        rows = ["f " + " ".join(f"{corner + 1}//1" for corner in face) for face in faces]
        path.write_text("\n".join([*(f"v {p}" for p in points), "vn 0 0 1", *rows]), newline="\r\n")
    return path


@pytest.mark.parametrize("name", ["a.obj", "a.off", "text.ply", "binary.ply"])
@given(sizes=st.lists(st.integers(3, 12), min_size=1, max_size=3), seed=st.integers(0, 999))
def test_concave_faces_keep_their_area(tmp_path_factory, name, sizes, seed):
    rng, vertices, faces, true = np.random.default_rng(seed), [], [], 0
    for size in sizes:  # stars, in any plane
        radii, step = rng.uniform(0.1, 1, size), 2 * np.pi / size
        angles = step * np.arange(size) + (0.9 * step * (np.arange(size) == 1) if size == 4 else 0)
        flat = np.c_[radii * np.cos(angles), radii * np.sin(angles), np.zeros(size)]
        true += np.cross(flat, np.roll(flat, -1, axis=0))[:, 2].sum() / 2
        faces.append(list(range(len(vertices), len(vertices) + size)))
        vertices += Rotation.from_quat(rng.normal(size=4)).apply(flat).tolist()
    path = write(tmp_path_factory.getbasetemp() / name, vertices, faces)
    assert area(path) == pytest.approx(true)
    if path.suffix == ".ply":
        assert np.allclose(np.transpose(read_scan(path)[0]), vertices)


@pytest.mark.parametrize("name", ["a.off", "text.ply"])
def test_a_cut_off_file_of_polygons_is_named(tmp_path, name):
    path = write(tmp_path / name, np.eye(6, 3).tolist(), [list(range(6))] * 3)
    path.write_text("\n".join(path.read_text().splitlines()[:-1]))
    with pytest.raises(SynMotorError, match="cut off"):
        read_meshes([path])


def test_corners_that_are_counted_backwards(tmp_path):
    objects = (f"o {n}\nv 0 0 {n}\nv {n} 0 {n}\nv 0 {n} {n}\nf -3 -2 -1\n" for n in (1, 2))
    (tmp_path / "a.obj").write_text("".join(objects))
    assert area(tmp_path / "a.obj") == 2.5


def test_a_ring_in_one_face():
    path = shared("data/formats/concave_polygon.obj")
    rows = [line.split() for line in path.read_text().splitlines()]
    vertices = np.array([row[1:] for row in rows if row[:1] == ["v"]], float)
    (face,) = (row[1:] for row in rows if row[:1] == ["f"])
    ring = vertices[[int(corner.split("/")[0]) - 1 for corner in face]]
    true = np.linalg.norm(np.cross(ring, np.roll(ring, -1, axis=0)).sum(axis=0)) / 2
    assert area(path) == pytest.approx(true)
