"""The multi-task DGCNN of the SynMotor paper (arXiv 2301.05027)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch
from torch_geometric.nn import MLP

from ..nn.edge_conv import EdgeConv
from ..nn.folding import SLOPE
from ..nn.global_pool import GlobalPool
from ..nn.knn import nearest_neighbours
from ..nn.pointwise import Pointwise
from ..runtime import exactly
from ..schema import COLUMNS, TYPES


class Output(NamedTuple):
    """Logits, and for each sample the features that `regress` takes."""

    labels: Tensor  # [samples * points, classes]
    motor_type: Tensor  # [samples, types]
    screw_count: Tensor  # [samples, screw counts]
    features: Tensor


def _activation(channels: int) -> list[nn.Module]:
    return [nn.BatchNorm1d(channels), nn.LeakyReLU(SLOPE, inplace=True)]


def _layer(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(Pointwise(inputs, outputs, bias=False), *_activation(outputs))


def _head(inputs: int, outputs: int, dropout: float) -> MLP:
    slope = {"negative_slope": SLOPE}
    return MLP([inputs, 512, 256, outputs], dropout=dropout, act="leaky_relu", act_kwargs=slope)


class DGCNN(nn.Module):
    """Every sample of a batch has the same number of points."""

    def __init__(self, classes: int, screw_counts: int, k: int = 32, dropout: float = 0.5) -> None:
        super().__init__()
        self.k, self.screw_counts = k, screw_counts
        self.blocks = nn.ModuleList(
            [EdgeConv(3, (64, 64)), EdgeConv(64, (64, 64)), EdgeConv(64, (64,))]
        )
        self.embedding = GlobalPool(192, 1024)
        # The 1216 -> 512 layer in two halves: the global half is the same for all of a sample.
        self.from_local = Pointwise(192, 512, bias=False)
        self.from_global = nn.Linear(1024, 512, bias=False)
        self.label_head = nn.Sequential(
            *_activation(512), *_layer(512, 256), nn.Dropout(dropout), nn.Linear(256, classes)
        )
        self.type_head = _head(1024, TYPES, dropout)
        self.count_head = _head(2048, screw_counts, dropout)
        self.from_type, self.from_count = _layer(TYPES, 64), _layer(screw_counts, 64)
        self.attribute_head = _head(1024 + 64 + 64, len(COLUMNS), 0.0)

    def copy_encoder(self, other: "DGCNN") -> None:
        self.blocks.load_state_dict(other.blocks.state_dict())
        self.embedding.load_state_dict(other.embedding.state_dict())

    def forward(self, batch: Batch, with_labels: bool = True) -> Output:
        samples, x, joined = batch.num_graphs, batch.pos, []
        for block in self.blocks:
            x = block(x, nearest_neighbours(x.unflatten(0, (samples, -1)), self.k))
            joined.append(x)
        local = torch.cat(joined, 1)
        features, mean = self.embedding(local.unflatten(0, (samples, -1)))
        labels = local[:0]
        if with_labels:
            per_point = self.from_local(local).unflatten(0, (samples, -1))
            per_point = per_point + self.from_global(features)[:, None]
            labels = self.label_head(per_point.flatten(0, 1))
        with exactly(x):
            counts = self.count_head(torch.cat([features, mean], 1))
            return Output(labels.to(x), self.type_head(features), counts, features)

    def regress(self, features: Tensor, motor_type: Tensor, screw_count: Tensor) -> Tensor:
        """[samples, 28], given each sample's type and class of screw count."""
        with exactly(features):
            of_type = self.from_type(functional.one_hot(motor_type, TYPES).to(features))
            count = functional.one_hot(screw_count, self.screw_counts).to(features)
            return self.attribute_head(torch.cat([features, of_type, self.from_count(count)], 1))
