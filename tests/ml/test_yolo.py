"""The detectors of ultralytics: what they learn, their weights, and what they leave alone."""

import http.server
import importlib.util
import json
import os
import pickle
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import digests
from PIL import Image
from scipy import ndimage

from synmotor_ml.arguments import compose_config
from synmotor_ml.config import TrainConfig
from synmotor_ml.data.shots import Shot
from synmotor_ml.errors import InputError
from synmotor_ml.evaluate import evaluate
from synmotor_ml.tasks.images.base import as_batch
from synmotor_ml.tasks.images.training import training
from synmotor_ml.tasks.runs import load_network
from synmotor_ml.tasks.yolo import library
from synmotor_ml.tasks.yolo.network import Yolo
from synmotor_ml.train import train

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ultralytics"), reason="an extra")
SMALL = ["model=yolo", "model.size=128", "max_minutes=null", "epochs=1", "batch_size=4"]
WATCHED = """
import json, os, sys, torch
from PIL import Image
from synmotor_ml.evaluate import evaluate
from synmotor_ml.predict import predict
from synmotor_ml.tasks.yolo.network import Yolo
from synmotor_ml.train import train
import lightning, matplotlib.font_manager, torch_geometric, torch._dynamo

data, run, *keys = sys.argv[1:]
reached, before = [], (torch.save, Image.open, torch.get_num_threads())

def watch(event, arguments):
    if event.startswith(("socket.conn", "socket.get", "socket.send", "subprocess", "os.system")):
        if event == "socket.gethostname":
            return
        reached.append([event, str(arguments[:2])])
        raise OSError("not in this test")

sys.addaudithook(watch)
train(data, run, keys)
evaluate(data, run)
Yolo.least_motor_score = 0
predict(f"{data}/samples/000000/rgb.png", f"{run}/found", checkpoint=run)
assert before == (torch.save, Image.open, torch.get_num_threads())
assert not [name for name in os.environ if name.startswith("YOLO_")]
print(json.dumps(reached))
"""


def start_of(data, *keys):
    config = compose_config("train", TrainConfig, keys)
    config.check_together()
    return training([data], config, None).recipe


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """A file as ultralytics saves one, for COCO's 80 classes."""
    model = library._ultralytics().nn.tasks.DetectionModel("yolo26n.yaml", verbose=False)
    path = tmp_path_factory.mktemp("weights") / "yolo26n.pt"
    torch.save({"model": None, "ema": model.half(), "train_args": {}}, path)
    return path, model.model[2].cv1.conv.weight.float()


def test_it_sends_installs_and_changes_nothing(image_set, tmp_path):
    (settings := tmp_path / "home" / ".config" / "Ultralytics" / "settings.json").parent.mkdir(
        parents=True
    )
    settings.write_text('{"sync": true, "settings_version": "0.0.1"}')
    (work := tmp_path / "work").mkdir()
    before, keys = (
        digests(settings.parent),
        [*SMALL, "model.pretrained=false", "steps_per_epoch=2"],
    )
    # As on a user's machine: ultralytics keeps quiet by itself where it notices a test.
    environment = {
        k: v for k, v in os.environ.items() if not k.startswith(("PYTEST", "XDG", "GITHUB"))
    }
    done = subprocess.run(
        [sys.executable, "-c", WATCHED, image_set, tmp_path / "run", *keys],
        env=environment | {"HOME": str(tmp_path / "home")},
        cwd=work,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == []
    assert digests(settings.parent) == before and not list(work.iterdir())
    assert "miou" not in json.loads((tmp_path / "run" / "metrics.json").read_text())
    assert {path.name for path in (tmp_path / "run" / "found").iterdir()} == {"rgb.jpg", "rgb.json"}


def test_it_learns_a_box_and_reads_it_out_as_ultralytics_does(image_set):
    recipe = start_of(image_set, *SMALL, "model.looks=1", "model.pretrained=false")
    samples, model, optimisers = (
        [recipe[0, 0], recipe[1, 1]],
        recipe.network.model,
        recipe.optimisers(),
    )
    for step in range(100):
        model.zero_grad()
        next(recipe.updates(samples, 0))[0].backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 5e-3 * (1 - step / 100)
            optimiser.step()
    images = as_batch(torch.stack([sample.image for sample in samples]))
    boxes, scores = library.boxes_and_scores(model, library.outputs(model, images))
    for sample, found, chances in zip(samples, boxes, scores, strict=True):
        centre, size = 128 * sample.boxes[sample.y == 0].view(2, 2)
        true = torch.cat([centre - size / 2, centre + size / 2])
        assert torch.allclose(found[chances[:, 0].argmax()], true, atol=4)

    theirs = model.eval()(images)[0].mT
    boxes, scores = library.boxes_and_scores(model, library.outputs(model, images))
    assert torch.allclose(boxes[..., 2:] - boxes[..., :2], theirs[..., 2:4], atol=1e-3)
    assert torch.allclose(boxes[..., 2:] + boxes[..., :2], 2 * theirs[..., :2], atol=1e-3)
    assert torch.allclose(scores, theirs[..., 4:])


@pytest.mark.parametrize(("looks", "off"), [(1, 4), (2, 2), (3, 1)])
def test_the_looks_bring_a_perfect_detectors_boxes_back_to_the_photo(full_size_set, looks, off):
    def by_colour(canvas):
        screws, motor, _ = np.moveaxis(np.array(canvas) > 127, 2, 0)
        places = [*ndimage.find_objects(motor * 1), *ndimage.find_objects(ndimage.label(screws)[0])]
        boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in places], float)
        return boxes, np.eye(3)[[0] + [2] * (len(boxes) - 1)]

    network = Yolo({"architecture": "yolo26n", "size": 320, "looks": looks})
    network._scores, shot = by_colour, Shot(full_size_set / "samples" / "000000" / "crop.ply")
    labels = shot.labels()
    photo = Image.fromarray(np.dstack([labels == 6, labels > 0, labels < 0]) * np.uint8(255))
    found = network.see(photo).detections
    for kind, most in ("motor", 4), ("cover_screw", off):
        boxes = np.array([each.box for each in found if each.kind == kind])
        assert len(boxes) == len(shot.boxes(kind))
        assert np.abs(boxes[:, None] - shot.boxes(kind)).max(axis=2).min(axis=0).max() <= most


def test_a_loaders_process_gets_samples_without_ultralytics(image_set):
    recipe = start_of(image_set, *SMALL, "model.pretrained=false")
    assert b"ultralytics" not in (sent := pickle.dumps(recipe))
    assert torch.equal(pickle.loads(sent)[0, 1].image, recipe[0, 1].image)


def test_a_resumed_run_goes_on_changing_the_convolutions(image_set, tmp_path):
    keys, weights = [*SMALL, "model.pretrained=false", "steps_per_epoch=2"], []
    for epochs in 1, 2:
        train(image_set, tmp_path, [*keys, f"epochs={epochs}"])
        stored = load_network(tmp_path / "last.ckpt")
        weights.append(library.convolutions(stored.model))
    assert not any(map(torch.equal, *(each[:20] for each in weights)))


def test_the_papers_experiments(image_set, tmp_path):
    for scale in "nsmlx":
        config = compose_config("train", TrainConfig, ["preset=cpu", f"experiment=yolov5{scale}"])
        model = config.model
        assert (model.architecture, model.size, model.looks) == (f"yolov5{scale}", 640, 1)
        assert (config.epochs, config.max_minutes, config.batch_size) == (200, None, 16)
        assert (config.learning_rate, config.final_learning_rate) == (0.01, 0.001)
    keys = ["experiment=yolov5n", "model.pretrained=false"]
    recipe = start_of(image_set, *keys)
    assert [type(each) for each in recipe.optimisers()] == [torch.optim.SGD]
    assert (1 + torch.tensor(torch.pi * recipe.progress(0.25)).cos()) / 2 == pytest.approx(0.75)
    train(image_set, tmp_path, [*keys, *SMALL[1:]])
    assert evaluate(image_set, tmp_path)["map50"] is not None
    assert "75.300" in (tmp_path / "report.html").read_text()


def test_weights_come_from_a_file_of_any_name(image_set, published, tmp_path):
    (path := tmp_path / "it's my, ${a}=b yolov5n.pt").write_bytes(published[0].read_bytes())
    network = start_of(image_set, "model=yolo", f"model.pretrained={path}").network
    assert torch.equal(network.model.model[2].cv1.conv.weight, published[1])
    assert "pretrained" not in network.arguments["model"]
    with pytest.raises(InputError, match="is not a yolov8n"):
        start_of(image_set, "model=yolo", "model.architecture=yolov8n", f"model.pretrained={path}")


def test_weights_are_downloaded_once_or_the_way_on_is_named(
    image_set, published, tmp_path, monkeypatch
):
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=published[0].parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(library, "WEIGHTS_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("TORCH_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        start_of(image_set, "model=yolo")
        with pytest.raises(InputError, match=r"yolov5nu\.pt.*model\.pretrained=false"):
            start_of(image_set, "experiment=yolov5n")
        server.shutdown()
    network = start_of(image_set, "model=yolo").network
    assert torch.equal(network.model.model[2].cv1.conv.weight, published[1])


def test_a_strangers_weights_run_no_code(image_set, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save({"model": Trap()}, tmp_path / "trap.pt")
    (tmp_path / "text.pt").write_text("<html>")
    for name, words in ("trap", "holds more"), ("text", "damaged"), ("missing", "does not exist"):
        with pytest.raises(InputError, match=words):
            start_of(image_set, "model=yolo", f"model.pretrained={tmp_path / name}.pt")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("key", ["model.architecture=yolo9000", "model.size=300", "model.looks=4"])
def test_a_wrong_setting_is_named(image_set, key):
    with pytest.raises(InputError, match=key.partition("=")[0]):
        start_of(image_set, "model=yolo", key)
