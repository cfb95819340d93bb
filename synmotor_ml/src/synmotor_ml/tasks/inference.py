"""Predictions for whole crops, from nothing but their points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch_geometric.data import Batch, Data

from ..data.crops import Crops, network_positions, shuffled_cover
from ..data.motors import Array, Integers
from ..metrics import Predictions, confusion_of
from .network import Network

_BATCH_POINTS = {"cpu": 1 << 13}  # a CPU is fastest on what fits its cache
_GPU_BATCH_POINTS = 1 << 16


@dataclass(frozen=True, eq=False)
class Prediction:
    motor_type: int
    screw_count: int
    values: Array
    labels: Integers


@torch.no_grad()
def predict_cloud(network: Network, xyz: Array, centroid: Array | None = None) -> Prediction:
    """Run on samples that cover `xyz` ([N, 3], metres, camera frame), and average the results."""
    device = network.mean.device
    pos = network_positions(xyz, xyz.mean(0) if centroid is None else centroid).to(device)
    cover = torch.from_numpy(shuffled_cover(len(pos), network.points, np.random.default_rng(0)))
    at_once = max(_BATCH_POINTS.get(device.type, _GPU_BATCH_POINTS) // network.points, 1)
    outputs = [
        network.model(Batch.from_data_list([Data(pos=pos[sample]) for sample in samples]))
        for samples in cover.to(device).split(at_once)
    ]
    logits, types, counts, features = (torch.cat(each) for each in zip(*outputs, strict=True))
    labels = np.empty(len(pos), np.int64)
    labels[cover.flatten()[: len(pos)].numpy()] = logits[: len(pos)].argmax(1).cpu().numpy()
    motor_type, count = (each.softmax(1).mean(0).argmax() for each in (types, counts))
    values = network.attributes(features, motor_type.expand(len(cover)), count.expand(len(cover)))
    return Prediction(
        int(motor_type),
        int(count) + network.fewest_screws,
        values.mean(0).cpu().double().numpy(),
        labels,
    )


def predict_crops(
    network: Network,
    crops: Crops,
    samples: int | None = None,
    on_crop: Callable[[int, Prediction], None] = lambda row, prediction: None,
) -> Predictions:
    """Of every point, or of only so many `samples` of each crop, always the same ones."""
    rows, confusions = [], []
    for row in range(len(crops)):
        points = crops.points(row)
        if samples:
            size = min(samples * network.points, len(points))
            points = points[np.random.default_rng(row).choice(len(points), size, replace=False)]
        prediction = predict_cloud(network, points.xyz, crops.centroids[row])
        on_crop(row, prediction)
        rows.append((prediction.motor_type, prediction.screw_count, prediction.values))
        confusions.append(confusion_of(points.labels, prediction.labels))
    types, counts, values = (np.array(each) for each in zip(*rows, strict=True))
    return Predictions(types, counts, values, np.sum(confusions, axis=0))
