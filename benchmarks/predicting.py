"""From a file to its result, with the network loaded: against DGCNN, and against ultralytics."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from timing import SEED, Comparison, Given, median_seconds

from synmotor.dataset import Settings, generate
from synmotor_ml import runtime
from synmotor_ml.data.clouds import map_cloud
from synmotor_ml.data.photos import open_image
from synmotor_ml.data.scans import read_scan
from synmotor_ml.photo_predictor import PhotoPredictor
from synmotor_ml.predictor import Predictor
from synmotor_ml.tasks.dgcnn.network import Dgcnn
from synmotor_ml.tasks.yolo.library import detector

SAMPLES = 5


def of_scans(crops: list[Path]) -> Comparison:
    """DGCNN's time does not depend on its weights."""
    predictor, device = Predictor(), runtime.choose_device()
    dgcnn = Dgcnn({"name": "dgcnn", "k": 32, "dropout": 0.5}, 2048, 7, 3).eval().to(device)
    ours = median_seconds(lambda path: predictor.of_columns(read_scan(path)[0], "m", None), crops)
    with runtime.autocast(device, "auto"):
        theirs = median_seconds(lambda path: dgcnn.predict(map_cloud(path)), crops[:2])
    return Comparison("A crop's motor, by MotorNet", ours, "our DGCNN, as published", theirs)


def by_ours(predictor: PhotoPredictor, photo: Path) -> None:
    predictor(open_image(photo))


def by_ultralytics(side: int, photo: Path) -> Callable[[Path], object]:
    """Its time hardly depends on its weights."""
    detector("yolo26n")  # which turns its analytics off
    from ultralytics import YOLO

    peer, threads = YOLO("yolo26n.yaml"), torch.get_num_threads()
    peer.predict(photo, imgsz=side, verbose=False, device="cpu")
    torch.set_num_threads(threads)  # it would leave a core unused
    return lambda path: peer.predict(path, imgsz=side, verbose=False, device="cpu")


def comparisons(given: Given) -> Iterator[Comparison]:
    runtime.keep_freed_memory()
    draft = Settings.from_dict({"image": {"quality": "draft"}})
    generate(given.folder, SAMPLES, SEED, outputs=["crops", "images"], settings=draft)
    yield of_scans(crops := sorted(given.folder.glob("samples/*/crop.ply")))
    ours = {"PhotoNet": PhotoPredictor()}
    ours |= {"our YOLO": PhotoPredictor(given.detector)} if given.detector else {}
    for size in (1280, 960), (4000, 3000):
        photos = [crop.with_name(f"{size[0]}.jpg") for crop in crops]
        for path in photos:
            open_image(path.with_name("rgb.png")).resize(size).save(path, quality=92)
        theirs = {
            f"ultralytics at {side}": median_seconds(by_ultralytics(side, photos[0]), photos * 2)
            for side in (640, 1280)
        }
        for name, predictor in ours.items():
            seconds = median_seconds(partial(by_ours, predictor), photos * 2)
            for peer in theirs:
                work = f"A JPEG of {size[0]} x {size[1]}, by {name}"
                yield Comparison(work, seconds, peer, theirs[peer])
