"""The same network as it is usually written: every edge in one tensor, and 1 x 1 convolutions."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


def layers(dimensions: int, *widths: int) -> nn.Sequential:
    """On edges (2), points (1) or whole samples (0)."""
    stack: list[nn.Module] = []
    for a, b in pairwise(widths):
        if dimensions == 2:
            stack += [nn.Conv2d(a, b, 1, bias=False), nn.BatchNorm2d(b)]
        else:
            linear = nn.Conv1d(a, b, 1, bias=False) if dimensions else nn.Linear(a, b, bias=False)
            stack += [linear, nn.BatchNorm1d(b)]
        stack.append(nn.LeakyReLU(0.2))
    return nn.Sequential(*stack)


def head(inputs: int, outputs: int, dropout: float) -> nn.Sequential:
    hidden = layers(0, inputs, 512), nn.Dropout(dropout), layers(0, 512, 256), nn.Dropout(dropout)
    return nn.Sequential(*hidden, nn.Linear(256, outputs))


def edge_features(x: Tensor, k: int) -> Tensor:
    """[samples, channels, points] -> [samples, 2 * channels, points, k]"""
    points = x.mT
    with torch.no_grad():
        nearest = torch.cdist(points, points).topk(k, largest=False).indices
    others = points[torch.arange(len(x), device=x.device)[:, None, None], nearest]
    centres = points[:, :, None].expand_as(others)
    return torch.cat([centres, others - centres], -1).permute(0, 3, 1, 2).contiguous()


class TextbookDGCNN(nn.Module):
    def __init__(self, k: int) -> None:
        super().__init__()
        self.k = k
        self.blocks = nn.ModuleList(
            [layers(2, 6, 64, 64), layers(2, 128, 64, 64), layers(2, 128, 64)]
        )
        self.embedding = layers(1, 192, 1024)
        self.labels = nn.Sequential(layers(1, 1216, 512, 256), nn.Dropout(), nn.Conv1d(256, 7, 1))
        self.types, self.counts = head(1024, 5, 0.5), head(2048, 3, 0.5)
        self.from_type, self.from_count = layers(0, 5, 64), layers(0, 3, 64)
        self.values = head(1152, 28, 0)

    def forward(self, x: Tensor, motor_type: Tensor, count: Tensor) -> tuple[Tensor, ...]:
        joined = []
        for block in self.blocks:
            x = block(edge_features(x, self.k)).max(-1).values
            joined.append(x)
        local = torch.cat(joined, 1)
        embedded = self.embedding(local)
        pooled = embedded.max(-1).values
        labels = self.labels(torch.cat([pooled[..., None].expand_as(embedded), local], 1))
        of_type = self.from_type(functional.one_hot(motor_type, 5).float())
        of_count = self.from_count(functional.one_hot(count, 3).float())
        return (
            labels.mT.flatten(0, 1),
            self.types(pooled),
            self.counts(torch.cat([pooled, embedded.mean(-1)], 1)),
            self.values(torch.cat([pooled, of_type, of_count], 1)),
        )
