import json
import shutil

import numpy as np
import open3d
import pytest
from helpers import assert_one_line, shared
from plyfile import PlyData

from synmotor.cli import main
from synmotor.dataset import export_data_set, read_table
from synmotor_ml.data.crops import Crops
from synmotor_ml.data.layouts import read_splits
from synmotor_ml.errors import InputError
from synmotor_ml.evaluate import evaluate
from synmotor_ml.schema import COLUMNS
from synmotor_ml.train import train


def stored(folder, name):
    vertex = PlyData.read(folder / "samples" / name)["vertex"]
    return np.column_stack([vertex[n] for n in ("x", "y", "z", "label", "instance")])


def test_the_published_layout(small_set, tmp_path):
    assert main(["export", str(small_set), str(tmp_path), "--format", "published"]) == 0
    for kind, name in ("scene", "scene"), ("cuboid", "crop"):
        table = np.load(tmp_path / f"TypeB0/Motor_0002/TypeB0_0002_{kind}.npy")
        ours = stored(small_set, f"000008/{name}.ply")
        assert table.dtype == np.float64 and table.shape == (len(ours), 7)
        assert np.allclose(table[:, :3] * (0.2, -0.2, -0.2), ours[:, :3])
        assert table[:, 2].max() < 0 and np.array_equal(table[:, 6], ours[:, 3])
    assert len(read_table(tmp_path / "motor_attr.csv").motors()) == 10
    for name in "motor_attr.csv", "attr_mask.csv":
        headers = (
            p.read_text().splitlines()[0]
            for p in (tmp_path / name, shared(f"data/published/{name}"))
        )
        assert len(set(headers)) == 1


@pytest.mark.parametrize("format", ["published", "published-flat"])
def test_the_ml_package_reads_it_as_it_reads_ours(small_set, tmp_path, format):
    export_data_set(small_set, tmp_path / "out", format, ["crops"])
    for ours, theirs in zip(
        *(read_splits(f).values() for f in (small_set, tmp_path / "out")), strict=True
    ):
        order = np.argsort(ours.types, kind="stable")
        for field in "types", "screw_counts", "values", "masks":
            assert np.array_equal(getattr(ours, field)[order], getattr(theirs, field))
        a, b = Crops(ours).points(order[0]), Crops(theirs).points(0)
        assert np.allclose(a.xyz, b.xyz) and np.array_equal(a.labels, b.labels)
    train(
        tmp_path / "out",
        tmp_path / "run",
        ["model=dgcnn", "points=128", "batch_size=2", "steps_per_epoch=1", "epochs=1"],
    )
    assert evaluate(tmp_path / "out", tmp_path / "run")["samples"] == 2


@pytest.mark.parametrize("flat", [False, True])
def test_the_published_tables_get_splits_and_right_gears(tmp_path, capsys, flat):
    shutil.copytree(shared("data/published"), tmp_path / "set", copy_function=shutil.copyfile)
    (folder := tmp_path / "set").chmod(0o755)
    for line in (folder / "motor_attr.csv").read_text().splitlines()[1:]:
        kind, number = (id := line.split(",")[0]).split("_")
        side = "Validation_" if int(number) > 160 else "Training_"
        path = folder / f"{side if flat else f'{kind}/Motor_{number}/'}{id}_cuboid.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    splits = read_splits(folder)
    assert [len(motors) for motors in splits.values()] == [700, 100, 200]
    assert "recomputed" in capsys.readouterr().err
    column = dict(zip(COLUMNS, splits["train"].values.T, strict=True))
    for gear, screw, rows in ("lower", 1, slice(None)), ("upper", 3, splits["train"].types < 3):
        offsets = (column[f"screw_{screw}_{a}_cm"] - column[f"{gear}_gear_{a}_cm"] for a in "xz")
        standoff = np.hypot(*offsets) - column[f"{gear}_gear_diameter_cm"] / 2
        assert standoff[rows] == pytest.approx(0.36, abs=0.003)
    with pytest.raises(InputError, match=r"cuboid\.npy is cut off"):
        Crops(splits["val"])


def test_openpcdet_boxes_hold_their_points(small_set, tmp_path):
    export_data_set(small_set, tmp_path, "openpcdet")
    assert (tmp_path / "ImageSets" / "test.txt").read_text().split() == ["000002", "000009"]
    points, ours = (
        np.load(tmp_path / "points" / "000002.npy"),
        stored(small_set, "000002/scene.ply"),
    )
    assert points.shape == (len(ours), 4) and points.dtype == np.float32
    boxes = json.loads((small_set / "samples" / "000002" / "sample.json").read_text())["boxes"]
    lines = (tmp_path / "labels" / "000002.txt").read_text().splitlines()
    for box, line in zip(boxes, lines, strict=True):
        *numbers, name = line.split()
        centre, size, (heading,) = np.split(np.array(numbers, float), [3, 6])
        turn = open3d.geometry.get_rotation_matrix_from_xyz((0, 0, heading))
        with_noise = open3d.geometry.OrientedBoundingBox(centre, turn, size + 0.008)
        own = points[ours[:, 4] == box["instance"] if box["instance"] else ours[:, 4] > 0, :3]
        inside = with_noise.get_point_indices_within_bounding_box(
            open3d.utility.Vector3dVector(own)
        )
        assert name == box["class"] and len(inside) == len(own)
        assert np.prod(size) < 2 * np.prod(box["size"])


def test_pcd_and_numpy(small_set, tmp_path):
    for format in "pcd", "npy":
        export_data_set(small_set, tmp_path / format, format, ["crops"])
    ours = stored(small_set, "000003/crop.ply")
    pcd = open3d.t.io.read_point_cloud(str(tmp_path / "pcd" / "crops" / "000003.pcd")).point
    assert np.array_equal(
        np.hstack([pcd[n].numpy() for n in ("positions", "label", "instance")]), ours
    )
    assert np.array_equal(np.load(tmp_path / "npy" / "crops" / "000003.npy"), ours)


def test_an_export_is_whole_or_absent_and_replaces_nothing(small_copy, tmp_path, capsys):
    (small_copy / "samples" / "000007" / "crop.ply").write_bytes(b"ply")
    assert main(["export", str(small_copy), str(tmp_path / "out")]) == 1
    assert "000007/crop.ply is cut off" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [small_copy]
    assert_one_line(
        main(["export", str(small_copy), str(tmp_path)]), capsys.readouterr().err, "exists"
    )
