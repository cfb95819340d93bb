import json

import numpy as np
import pytest
from helpers import pixels, record_of, wall
from plyfile import PlyData
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from synmotor.dataset import check
from synmotor.dataset.annotations import annotate, coco_text
from synmotor.motor import CLASSES, INSTANCES
from synmotor.scene import Surface
from synmotor.sensors import Sensor
from synmotor.sensors.truth import colour_camera, truth_of

CAMERA = Sensor(width=100, height=80, intrinsics=(100, 100, 49.5, 39.5))


def tile(name, left, right, depth=1.0):
    """20 pixels high. `left` and `right` are in pixels from the image's centre."""
    corners = np.array([(left, -10, 100), (right, -10, 100), (right, 10, 100), (left, 10, 100)])
    label = CLASSES.index(name.rstrip("_12"))
    faces = [(0, 1, 2), (0, 2, 3)]
    return Surface(corners * depth / 100, faces, label, INSTANCES.index(name), name=name)


def annotations_of(motor, others=()):
    truth = truth_of([*motor, *others], CAMERA, np.eye(4))
    return annotate(truth.instances, motor, CAMERA, np.eye(4))


@pytest.mark.parametrize("cloud", ["scene.ply", "crop.ply"])
def test_a_clean_point_lands_on_a_pixel_with_its_labels_depth_and_colour(image_set, cloud):
    for sample in (image_set / "samples").iterdir():
        points = PlyData.read(sample / cloud)["vertex"]
        projected = np.array(record_of(sample)["image"]["K"]) @ [points[axis] for axis in "xyz"]
        place = projected[1::-1] / projected[2]
        assert np.abs(place - np.rint(place)).max() < 1e-3
        at = tuple(np.rint(place).astype(int))
        assert np.array_equal(pixels(sample, "segmentation.png")[at], points["label"])
        assert np.array_equal(pixels(sample, "instances.png")[at], points["instance"])
        assert np.abs(pixels(sample, "depth.tiff")[at] - points["z"]).max() < 1e-5
        colours = [points[channel] for channel in ("red", "green", "blue")]
        assert np.array_equal(pixels(sample, "rgb.png")[at].T, colours)
    assert check(image_set) == []


def test_the_plate_unprojects_flat_and_its_normals_point_up(image_set):
    sample = image_set / "samples" / "000000"
    record, depth = record_of(sample), pixels(sample, "depth.tiff")
    rows, columns = np.indices(depth.shape)
    rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(record["image"]["K"]).T
    pose = np.array(record["world_from_camera"])
    height = (rays * depth[..., None]) @ pose[2, :3] + pose[2, 3]
    up = (pixels(sample, "normals.png") / 127.5 - 1) @ pose[2, :3]
    plate = np.abs(height - 0.06) < 2e-5
    assert plate.mean() > 0.15
    assert (up[plate] > 0.99).mean() > 0.995


def test_a_ray_that_hits_nothing_has_no_depth():
    truth = truth_of([wall(2, right=0)], CAMERA, np.eye(4))
    assert (truth.depth[:, 50:] == 0).all() and (truth.normals[:, 50:] == 0).all()
    assert truth.depth[:, :50] == pytest.approx(2)
    assert np.allclose(truth.normals[:, :50], (0, 0, -1))


def test_a_smaller_image_shows_the_same_view():
    sensor = Sensor(width=1280, height=960, intrinsics=(1500, 1400, 600, 500))
    small = colour_camera(sensor, 333)
    assert small.shape == (250, 333)
    edges = [
        (np.array([(-0.5, -0.5), np.subtract(c.shape[::-1], 0.5)]) - c.pinhole[2:]) / c.pinhole[:2]
        for c in (sensor, small)
    ]
    assert edges[0] == pytest.approx(edges[1], abs=1e-7)


def test_the_visible_share_counts_what_is_hidden_and_what_is_out_of_view():
    half_hidden, third_out = tile("cover_screw_1", -10, 10), tile("cover_screw_2", 30, 60)
    motor, first, second = annotations_of([half_hidden, third_out], [wall(0.5, -1, 0)])
    assert (first["bbox"], first["area"], first["visible_share"]) == ([50, 30, 10, 20], 200, 0.5)
    assert (second["bbox"], second["visible_share"]) == ([80, 30, 20, 20], 0.66667)
    assert (motor["bbox"], motor["visible_share"]) == ([50, 30, 50, 20], 0.6)


def test_what_is_hidden_has_no_annotation_and_its_image_is_still_listed():
    found = annotations_of([tile("cover", -20, 20), tile("side_screw_1", -5, 5, 1.1)])
    assert [annotation["category_id"] for annotation in found] == [1]
    image = {"width": 100, "height": 80}
    image["annotations"] = annotations_of([tile("cover", -20, 20)], [wall(0.5)])
    record = {"id": "000000", "image": image, "spec": {"screw_drive": "torx"}}
    listed = "".join(coco_text("val", lambda: [record]))
    assert (len(json.loads(listed)["images"]), json.loads(listed)["annotations"]) == (1, [])


@pytest.mark.parametrize("split", ["train", "val", "test"])
@pytest.mark.parametrize("kind", ["bbox", "segm"])
def test_pycocotools_scores_the_annotations_against_themselves(image_set, split, kind):
    truth = COCO(image_set / "annotations" / f"{split}.json")
    key = "bbox" if kind == "bbox" else "segmentation"
    found = [
        {name: each[name] for name in ("image_id", "category_id", key)} | {"score": 1}
        for each in truth.dataset["annotations"]
    ]
    scoring = COCOeval(truth, truth.loadRes(found), kind)
    scoring.evaluate(), scoring.accumulate(), scoring.summarize()
    assert scoring.stats[:2] == pytest.approx(1)


def test_cocos_masks_are_the_instances_of_the_splits_samples(image_set):
    splits = dict(line.split(",") for line in (image_set / "splits.csv").read_text().split()[1:])
    for split in "train", "val", "test":
        coco = COCO(image_set / "annotations" / f"{split}.json")
        for image in coco.dataset["images"]:
            sample = (image_set / image["file_name"]).parent
            assert splits.pop(sample.name) == split
            instances, found = pixels(sample, "instances.png"), coco.imgToAnns[image["id"]]
            screws = [id for id in np.unique(instances) if "screw" in INSTANCES[id]]
            assert sorted(each["instance"] for each in found[1:]) == screws
            assert np.array_equal(coco.annToMask(found[0]), instances > 0)
            for screw in found[1:]:
                assert np.array_equal(coco.annToMask(screw), instances == screw["instance"])
                assert coco.cats[screw["category_id"]]["name"] in INSTANCES[screw["instance"]]
                assert screw["drive"] == record_of(sample)["spec"]["screw_drive"]
    assert not splits
