"""Training and scoring PhotoNet, YOLO and FusionNet."""

import importlib.util
import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from plyfile import PlyData
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn.metrics import jaccard_score

from synmotor_ml.arguments import compose_config
from synmotor_ml.config import TrainConfig
from synmotor_ml.data.clouds import map_cloud
from synmotor_ml.data.shots import Shot, photo_beside, with_photo
from synmotor_ml.errors import InputError
from synmotor_ml.evaluate import evaluate
from synmotor_ml.models.photonet import classes_at, whole_image
from synmotor_ml.photo_predictor import PhotoPredictor
from synmotor_ml.predict import predict
from synmotor_ml.predictor import Predictor
from synmotor_ml.tasks.fusionnet.network import Fusionnet
from synmotor_ml.tasks.images.training import training
from synmotor_ml.tasks.runs import SHIPPED, SHIPPED_FOR_PHOTOS, load_network
from synmotor_ml.train import train

SHORT = ["max_minutes=null", "epochs=1", "batch_size=2"]


def recipe_for(data, *keys):
    return training([data], compose_config("train", TrainConfig, keys), None).recipe


@pytest.fixture
def classes_as_colours(monkeypatch):
    """Red is a cover screw and green any part, so that a sample shows where its labels belong."""

    def colours(shot):
        labels = shot.labels()
        return Image.fromarray(np.dstack([labels == 6, labels > 0, labels < 0]) * np.uint8(255))

    monkeypatch.setattr(Shot, "photo", colours)
    for model in "photonet", "yolo":
        monkeypatch.setattr(
            f"synmotor_ml.tasks.{model}.recipe.varied",
            lambda packed, photo, window, *_: window.of(photo, outside=0),
        )


def test_photonets_labels_lie_on_their_pixels(image_set, classes_as_colours):
    recipe, agreeing = recipe_for(image_set, "model=photonet"), []
    for seed in range(20):
        sample = recipe[seed % recipe.rows, seed]
        x, y = sample.pos.long().T
        agreeing += ((sample.close_up[y, x, 1] > 127) == (sample.y > 0)).tolist()
        assert (sample.heads[:, 14:18, 14:18, 0].float().mean() > 200) or not len(sample.heads)
        motor = sample.overviews[:, ::2, ::2, 1] > 200
        assert not motor.any() or sample.hulls[motor].mean() > 0.85
    assert np.mean(agreeing) > 0.995


# Not importorskip: a bare import of ultralytics changes the process for all later tests.
@pytest.mark.skipif(not importlib.util.find_spec("ultralytics"), reason="an extra")
def test_yolos_boxes_lie_on_their_objects(image_set, classes_as_colours):
    recipe, errors = recipe_for(image_set, "model=yolo", "model.pretrained=false"), []
    for seed in range(40):
        sample = recipe[seed % recipe.rows, seed]
        for x, y, width, height in 320 * sample.boxes[sample.y == 2].numpy():
            box = np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2])
            near = (box + np.array([-2, -2, 2, 2])).round()
            red = Image.fromarray(sample.image[..., 0].numpy() > 127).crop(tuple(near)).getbbox()
            errors.append(
                np.abs(np.array(red or (0,) * 4) + np.tile(near[:2], 2) - box).max() / width
            )
    assert len(errors) > 100 and np.median(errors) < 0.05 and np.percentile(errors, 90) < 0.15


def test_classes_are_interpolated_as_torch_does_it():
    parts, points = torch.randn(44, 6, 4), torch.rand(50, 2) * torch.tensor([8, 12])
    grid = (points / torch.tensor([4, 6]) - 1)[None, None]
    theirs = torch.nn.functional.grid_sample(
        whole_image(parts)[None], grid, padding_mode="border", align_corners=False
    )
    assert torch.allclose(classes_at(parts, points), theirs[0, :, 0].T, atol=0.01)


def test_the_figures_are_those_of_pycocotools_and_scikit_learn(image_set, tmp_path):
    ours = evaluate(image_set, SHIPPED_FOR_PHOTOS, ["split=train"], tmp_path)
    true = COCO(image_set / "annotations" / "train.json")
    theirs = COCOeval(true, true.loadRes(str(tmp_path / "detections_train.json")), "bbox")
    for categories, keys in (
        ([1, 2, 3], ("map50_95", "map50")),
        ([3], ("ap50_95_cover_screw", "ap50_cover_screw")),
    ):
        theirs.params.catIds = categories
        theirs.evaluate(), theirs.accumulate(), theirs.summarize()
        assert [ours[key] for key in keys] == pytest.approx(100 * theirs.stats[:2])
    assert 30 < ours["map50_95"] < ours["map50"]

    paths, predictor = [image_set / i["file_name"] for i in true.imgs.values()], PhotoPredictor()
    predictor.network.least_motor_score = 0  # the figures count its doubtful answers too
    guessed = np.ravel([predictor(Image.open(path)).labels for path in paths])
    labels = np.ravel([Image.open(path.with_name("segmentation.png")) for path in paths])
    ious = 100 * jaccard_score(labels, guessed, labels=range(7), average=None)
    assert (ours["miou"], ours["iou_cover"]) == pytest.approx((ious.mean(), ious[1]))
    assert ours["baseline"]["miou"] < 15 < ours["miou"]
    assert "Drives of cover screws" in (tmp_path / "report_train.html").read_text()


def test_photonet_learns_and_is_fine_tuned(image_set, tmp_path):
    keys = ["model=photonet", *SHORT]
    train(image_set, tmp_path / "new", [*keys, "model.width=8", "steps_per_epoch=120"])
    recipe = recipe_for(image_set, *keys, "model.width=8")
    samples = [recipe[row, row] for row in range(recipe.rows)]
    before = next(recipe.updates(samples, 0))[1]
    recipe.network = load_network(tmp_path / "new")
    after = next(recipe.updates(samples, 0))[1]
    assert all(after[name] < 0.6 * before[name] for name in ("labels", "hull"))
    train(image_set, tmp_path / "tuned", [*keys, "steps_per_epoch=3"], SHIPPED_FOR_PHOTOS)
    assert evaluate(image_set, tmp_path / "tuned")["iou_cover"] > 80
    with pytest.raises(InputError, match="PhotoPredictor"):
        Predictor(tmp_path / "new")


@pytest.mark.parametrize("model", ["photonet", "yolo", "fusionnet"])
def test_a_set_without_images_is_named(small_set, tmp_path, model):
    with pytest.raises(InputError, match=r"has no image.*--outputs images"):
        train(small_set, tmp_path / "run", [f"model={model}"])
    assert not (tmp_path / "run").exists()


def test_a_damaged_image_is_named(image_set, tmp_path):
    copy = shutil.copytree(
        image_set, tmp_path / "set", ignore=shutil.ignore_patterns("*.ply", "mesh")
    )
    for path in copy.glob("samples/*/rgb.png"):
        path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match=r"rgb\.png is missing or damaged"):
        evaluate(copy, SHIPPED_FOR_PHOTOS, output=tmp_path)


def test_fusionnet_starts_as_motornet_and_paints_each_point_with_its_class(full_size_set):
    crop, motornet = full_size_set / "samples" / "000000" / "crop.ply", load_network(SHIPPED)
    fused = Fusionnet.joining(motornet, load_network(SHIPPED_FOR_PHOTOS))
    cloud = with_photo(map_cloud(crop), crop)
    ours, theirs = fused.predict(cloud), motornet.predict(cloud)
    assert ours.values == pytest.approx(theirs.values, abs=1e-3)
    assert (ours.labels == theirs.labels).mean() > 0.9999

    painting = fused.paint(*photo_beside(crop)).on(torch.device("cpu"))
    painted = painting.at(torch.from_numpy(cloud.centimetres()).T)[:7].argmax(0).numpy()
    assert jaccard_score(cloud.labels, painted, average="macro") > 0.85
    assert jaccard_score(cloud.labels == 6, painted == 6) > 0.85


def test_fusionnet_trains_scores_and_predicts(image_set, full_size_set, tmp_path):
    train(image_set, run := tmp_path / "run", ["model=fusionnet", *SHORT, "steps_per_epoch=6"])
    weights = load_network(run).state_dict()
    for name, before in load_network(SHIPPED_FOR_PHOTOS).state_dict().items():
        assert torch.equal(weights[f"photonet.{name}"], before)
    assert weights["model.point_head.lins.0.weight"][:, -8:].any()
    assert evaluate(image_set, run)["miou"] > 80

    sample = full_size_set / "samples" / "000000"
    true = json.loads((sample / "sample.json").read_text())["attributes"]
    for depth, points in (
        ("crop.ply", len(map_cloud(sample / "crop.ply"))),
        ("depth.tiff", 1280 * 960),
    ):
        keys = [f"depth={sample / depth}", f"intrinsics={sample / 'sample.json'}"]
        (summary,) = predict(sample / "rgb.png", tmp_path / depth, keys, run).values()
        assert (summary["type"], summary["cover_screws"]) == (true["type"], true["cover_screws"])
        assert len(PlyData.read(tmp_path / depth / "rgb.ply")["vertex"]) == points
    with pytest.raises(InputError, match="depth=SCAN"):
        predict(sample / "crop.ply", tmp_path / "alone", checkpoint=run)
