import json

import numpy as np
import pytest
import trimesh
import yaml
from helpers import digests, pixels, record_of
from hypothesis import given
from hypothesis.extra.numpy import arrays
from matplotlib.path import Path as Outline
from scipy.spatial.distance import pdist

from synmotor.dataset import export_data_set, write_report
from synmotor.dataset.layouts.yolo import polygon_of
from synmotor.errors import SynMotorError


def filled(polygon, shape):
    centres = np.add(np.indices(shape)[::-1].reshape(2, -1).T, (0.5001, 0.50003))
    return Outline(polygon).contains_points(centres).reshape(shape)


@given(arrays(bool, (7, 9)).filter(np.any))
def test_a_polygon_holds_exactly_its_masks_pixels(mask):
    assert np.array_equal(filled(polygon_of(mask), mask.shape), mask)


@pytest.mark.parametrize("format", ["yolo", "yolo-seg"])
def test_yolos_labels_keep_their_names_and_places(image_set, tmp_path, format):
    export_data_set(image_set, tmp_path, format)
    described, seen = yaml.safe_load((tmp_path / "data.yaml").read_text()), 0
    for split in "train", "val", "test":
        for image in (tmp_path / described[split]).iterdir():
            sample, seen = image_set / "samples" / image.stem, seen + 1
            assert image.read_bytes() == (sample / "rgb.png").read_bytes()
            labels = pixels(sample, "segmentation.png")
            wanted = {"motor": labels > 0, "side_screw": labels == 5, "cover_screw": labels == 6}
            drawn = {name: np.zeros(labels.shape, bool) for name in wanted}
            for line in (
                (tmp_path / "labels" / split / f"{image.stem}.txt").read_text().splitlines()
            ):
                name = described["names"][int(line[0])]
                points = np.array(line.split()[1:], float).reshape(-1, 2) * (320, 240)
                if format == "yolo":
                    points = points[0] + points[1] * [
                        (-0.5, -0.5),
                        (0.5, -0.5),
                        (0.5, 0.5),
                        (-0.5, 0.5),
                    ]
                inside = filled(points, labels.shape)
                drawn[name] |= inside
                for axis in 0, 1:  # it is no larger than it must be
                    span, used = (
                        np.flatnonzero(m.any(axis)) for m in (inside, inside & wanted[name])
                    )
                    assert (span[0], span[-1]) == (used[0], used[-1])
            for name, mask in wanted.items():
                assert np.array_equal(drawn[name] & (mask | (format == "yolo-seg")), mask)
    assert seen == 10


def test_a_bop_model_in_its_pose_lies_on_the_depth_image(image_set, tmp_path):
    export_data_set(image_set, tmp_path, "bop")
    targets = json.loads((tmp_path / "test_targets_bop19.json").read_text())
    assert len(targets) == len(list((tmp_path / "test").iterdir())) > 0
    scene = tmp_path / "test" / f"{targets[0]['scene_id']:06d}"
    camera, (pose,), (info,) = (
        json.loads((scene / f"scene_{name}.json").read_text())["0"]
        for name in ("camera", "gt", "gt_info")
    )
    model = trimesh.load(tmp_path / "models" / f"obj_{pose['obj_id']:06d}.ply", process=False)
    described = json.loads((tmp_path / "models/models_info.json").read_text())[str(pose["obj_id"])]
    assert described["diameter"] == pytest.approx(pdist(model.convex_hull.vertices).max(), abs=0.01)
    assert described["min_z"] == pytest.approx(-described["size_z"] / 2, abs=0.01)

    visible, whole = (pixels(scene, f"{k}/000000_000000.png") > 0 for k in ("mask_visib", "mask"))
    rows, columns = np.nonzero(visible)
    rays = np.linalg.inv(np.reshape(camera["cam_K"], (3, 3))) @ [columns, rows, np.ones_like(rows)]
    points = (rays * pixels(scene, "depth/000000.png")[visible] * camera["depth_scale"]).T
    on_model = (points - pose["cam_t_m2c"]) @ np.reshape(pose["cam_R_m2c"], (3, 3))
    for point in on_model[:: len(on_model) // 10]:
        nearest = trimesh.triangles.closest_point(model.triangles, [point] * len(model.faces))
        assert np.nanmin(np.linalg.norm(nearest - point, axis=1)) < 0.07  # mm
    motor = record_of(image_set / "samples" / scene.name)["image"]["annotations"][0]
    assert info["bbox_visib"] == motor["bbox"]
    assert info["visib_fract"] == pytest.approx(motor["visible_share"], abs=1e-3)
    assert visible.sum() < whole.sum() <= info["px_count_all"]


def test_exported_clouds_have_the_images_colours(image_set, tmp_path):
    export_data_set(image_set, tmp_path, "published", ["scenes"])
    table = np.load(tmp_path / "TypeA0/Motor_0001/TypeA0_0001_scene.npy")
    assert np.array_equal(table[:, 3:6], pixels(image_set, "samples/000000/rgb.png").reshape(-1, 3))


def test_a_set_without_images_is_told_so(small_set, tmp_path):
    with pytest.raises(SynMotorError, match="--outputs images"):
        export_data_set(small_set, tmp_path, "bop")
    assert digests(tmp_path) == {}


def test_the_report_shows_the_images(image_set, small_set, tmp_path):
    page = write_report(image_set, tmp_path / "a.html").read_text()
    assert page.count("data:image/jpeg") == 40 and 'alt="boxes of 000009"' in page
    assert "data:image/jpeg" not in write_report(small_set, tmp_path / "b.html").read_text()
