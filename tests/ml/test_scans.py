"""Users' clouds, written by other libraries or as people save them."""

import re

import numpy as np
import open3d
import pytest
from helpers import shared
from hypothesis import given
from hypothesis import strategies as st
from plyfile import PlyData, PlyElement

from synmotor_ml.data import scans
from synmotor_ml.data.scans import measured_rows, read_scan
from synmotor_ml.errors import InputError

XYZ = np.random.default_rng(0).normal(0, 300, (40, 3)).round(3).astype(np.float32)
LABELS = np.arange(len(XYZ)) % 7


def points(path):
    return np.column_stack(read_scan(path)[0])


def write_with_open3d(path, **encoding):
    cloud = open3d.t.geometry.PointCloud(XYZ)
    cloud.point.label, cloud.point.colors = LABELS[:, None].astype(np.int32), XYZ * 0 + 0.5
    assert open3d.t.io.write_point_cloud(str(path), cloud, **encoding)
    return path


ENCODINGS = [
    ("a.pcd", {}), ("a.pcd", {"write_ascii": True}), ("a.pcd", {"compressed": True}),
    ("a.ply", {}), ("a.ply", {"write_ascii": True}),
]  # fmt: skip


@pytest.mark.parametrize(("name", "encoding"), ENCODINGS)
def test_open3d_s_files(tmp_path, name, encoding):
    path = write_with_open3d(tmp_path / name, **encoding).rename(tmp_path / name.upper())
    assert points(path) == pytest.approx(XYZ, abs=1e-3)
    assert np.array_equal(read_scan(path)[1], LABELS)


@pytest.mark.parametrize("share", [0, 0.03, 0.5, 0.9])
@pytest.mark.parametrize(("name", "encoding"), ENCODINGS)
def test_a_cut_off_file_is_named(tmp_path, name, encoding, share):
    whole = (path := write_with_open3d(tmp_path / name, **encoding)).read_bytes()
    path.write_bytes(whole[: int(len(whole) * share)])
    with pytest.raises(InputError, match=name):
        read_scan(path)


@pytest.mark.parametrize("order", "<>")
def test_a_mesh_s_vertices_keep_their_order_and_their_doubles(tmp_path, order):
    twice = np.tile(XYZ.astype(float) + 1e7, (2, 1))
    vertices = PlyElement.describe(np.rec.fromarrays(twice.T[::-1], names="z,y,x"), "vertex")
    faces = PlyElement.describe(np.array([([5, 1, 2],)], [("vertex_indices", "i4", 3)]), "face")
    PlyData([vertices, faces], byte_order=order).write(tmp_path / "a.ply")
    assert np.array_equal(points(tmp_path / "a.ply"), twice)


@pytest.mark.parametrize(
    "table", [XYZ, XYZ.reshape(5, 8, 3), np.c_[XYZ, XYZ], np.rec.fromarrays(XYZ.T, names="X,Y,Z")]
)
def test_numpy_arrays(tmp_path, table):
    np.save(tmp_path / "a.npy", table)
    assert np.array_equal(points(tmp_path / "a.npy"), XYZ)


@pytest.mark.parametrize("table", [XYZ.T, XYZ[:, :2], XYZ[0], XYZ.astype(str), XYZ.astype(object)])
def test_other_arrays_are_refused(tmp_path, table):
    np.save(tmp_path / "a.npy", table)
    with pytest.raises(InputError, match=r"a\.npy"):
        read_scan(tmp_path / "a.npy")


@given(
    separator=st.sampled_from([",", ", ", ";", "; ", "\t", " ", "   ", "|"]),
    decimal=st.sampled_from(".,"),
    title=st.sampled_from(["", "Prüfstand 3, Scan vom 1.2.2026", "# a comment", "40"]),
    header=st.sampled_from([None, "xyz", "ZXY", ["//X", "Y", "Z"], ["x [mm]", "y [mm]", "z [mm]"]]),
    end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quote=st.sampled_from(["", '"']),
)
def test_text_as_people_save_it(
    tmp_path_factory, separator, decimal, title, header, end, encoding, quote
):
    path = tmp_path_factory.mktemp("text") / "a.csv"
    table = XYZ[:, [2, 0, 1]] if header == "ZXY" else XYZ
    rows = [[f"{value:.3f}".replace(".", decimal) for value in row] for row in table]
    lines = [separator.join(quote + c + quote for c in row) for row in [header or [], *rows]]
    path.write_bytes(end.join([title, *lines, ""]).encode(encoding))
    if separator == decimal and not quote:
        with pytest.raises(InputError, match="commas both in its numbers and between"):
            read_scan(path)
    else:
        assert points(path) == pytest.approx(XYZ, abs=1e-3)


@pytest.mark.parametrize(("name", "mark"), [("a.pcd", "DATA"), ("a.ply", "end_header")])
def test_a_pcd_or_ply_with_decimal_commas(tmp_path, name, mark):
    path = write_with_open3d(tmp_path / name, write_ascii=True)
    header, data = path.read_text().split(mark)
    path.write_text(f"{header}{mark}{data.replace('.', ',')}", newline="\r\n")
    assert points(path) == pytest.approx(XYZ, abs=1e-3)


@pytest.mark.parametrize("bad", ["n/a", "#N/A", "#DIV/0!"])
@pytest.mark.parametrize("row", [0, 1, 2])
def test_a_bad_cell_is_named_and_its_row_never_dropped(tmp_path, row, bad):
    rows = [f"{bad if number == row else 1.5},2,3\n" for number in range(3)]
    (tmp_path / "a.csv").write_text("".join(["x,y,z\n", *rows]))
    with pytest.raises(InputError, match=bad):
        read_scan(tmp_path / "a.csv")


@pytest.mark.parametrize("header", ["", "x;y;z;intensity\n"])
@pytest.mark.parametrize("z", ["1,173.6", "1.173,6", "1 173.6", "1'173.6", "3.6 mm", "3.6-"])
def test_a_column_of_dressed_numbers_is_never_passed_over(tmp_path, header, z):
    (tmp_path / "a.csv").write_text(header + f"1.5;2.5;{z};9\n" * 3)
    with pytest.raises(InputError, match="plain numbers"):
        read_scan(tmp_path / "a.csv")


def test_a_typeset_minus(tmp_path):
    (tmp_path / "a.csv").write_text("1.5;2.5;\N{MINUS SIGN}3.5;9\n" * 200, "utf-8")
    assert points(tmp_path / "a.csv")[0].tolist() == [1.5, 2.5, -3.5]


def test_first_rows_with_empty_cells_are_no_titles(tmp_path):
    (tmp_path / "a.csv").write_text(",x,y,z\n0,,,\n1,1.5,2,3\n")
    with pytest.raises(InputError, match="0,,,"):
        read_scan(tmp_path / "a.csv")


def test_a_header_finds_the_columns_among_others(tmp_path):
    (tmp_path / "a.csv").write_text("id,name,Label,x,y,z,\n1,a,6,1,2,3,\n2,b,0,4,5,6,\n")
    assert points(tmp_path / "a.csv").tolist() == [[1, 2, 3], [4, 5, 6]]
    assert read_scan(tmp_path / "a.csv")[1].tolist() == [6, 0]


@pytest.mark.parametrize("name", ["capture0001", "lamppost", "table_scene_mug_stereo_textured"])
def test_real_sensors_files_equal_open3d_s_reading(name):
    path = shared(f"data/real-scans/{name}.pcd")
    theirs = np.asarray(open3d.io.read_point_cloud(str(path)).points)
    np.testing.assert_allclose(points(path), theirs, atol=1e-5)


def test_misses_are_no_points():
    rows = np.array([(0, 0, 1), (0, 0, 0), (np.nan, 1, 1), (1, np.inf, -np.inf), (1, -1, 0)])
    assert measured_rows(tuple(rows.T)).tolist() == [0, 4]


@pytest.mark.parametrize("text", [True, False])
@pytest.mark.parametrize("name", ["a.pcd", "a.ply"])
def test_a_header_past_the_limit_is_refused_before_the_points_are_read(tmp_path, name, text):
    path = write_with_open3d(tmp_path / name, write_ascii=text)
    path.write_bytes(re.sub(b"(WIDTH|POINTS|vertex) 40", rb"\1 60000000", path.read_bytes()))
    with pytest.raises(InputError, match="60,000,000 points; the limit"):
        read_scan(path)


def test_past_the_limit(tmp_path, monkeypatch):
    np.save(tmp_path / "a.npy", XYZ)
    monkeypatch.setattr(scans, "MAX_POINTS", 39)
    with pytest.raises(InputError, match="40 points; the limit is 39"):
        read_scan(tmp_path / "a.npy")
