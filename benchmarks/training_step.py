"""One DGCNN training step, ours against textbook code, each in a process of its own."""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator

from timing import Comparison, Given

from synmotor_ml.command import ask_for_huge_pages

SAMPLES = 16
SIZES = ((2048, 32), (1024, 16))  # points and neighbours: as published, and the CPU preset
WARM_UPS, STEPS = 3, 3
# Title -> (our network, our memory settings, precision)
VARIANTS = {
    "ours": (True, True, "auto"),
    "textbook PyTorch": (False, False, "float32"),
    "the same with our precision and memory settings": (False, True, "auto"),
}


def measure(title: str, points: int, k: int) -> tuple[float, float]:
    """The median seconds of a step, and the peak memory in MB."""
    ours, tuned_memory, precision = VARIANTS[title]
    if tuned_memory:
        ask_for_huge_pages()
    else:
        os.environ.pop("THP_MEM_ALLOC_ENABLE", None)
    import torch
    from textbook_dgcnn import TextbookDGCNN
    from torch.nn.functional import cross_entropy
    from torch_geometric.data import Batch, Data

    from synmotor_ml import runtime
    from synmotor_ml.models.dgcnn import DGCNN

    if tuned_memory:
        runtime.keep_freed_memory()
    torch.manual_seed(0)
    device = runtime.choose_device()
    torch.set_default_device(device)
    clouds, values = torch.randn(SAMPLES, points, 3), torch.randn(SAMPLES, 28)
    labels, classes = torch.randint(7, (SAMPLES * points,)), torch.randint(3, (SAMPLES,))
    model = DGCNN(7, 3, k) if ours else TextbookDGCNN(k)
    optimiser = torch.optim.AdamW(model.parameters(), fused=ours or None)

    def forward() -> tuple[torch.Tensor, ...]:
        if not isinstance(model, DGCNN):
            return tuple(model(clouds.mT, classes, classes))
        output = model(Batch.from_data_list([Data(pos=cloud) for cloud in clouds]))
        return *output[:3], model.regress(output.features, classes, classes)

    seconds = []
    for _ in range(WARM_UPS + STEPS if tuned_memory else 1 + STEPS):
        start = time.perf_counter()
        with runtime.autocast(device, precision):
            *logits, predicted = forward()
            loss = (predicted - values).square().mean()
            for scores, truth in zip(logits, (labels, classes, classes), strict=True):
                loss = loss + cross_entropy(scores, truth, label_smoothing=0.2)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        loss.item()  # waits for a GPU
        seconds.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    if device == "cuda":
        peak = torch.cuda.max_memory_allocated() / 2**20
    return statistics.median(seconds[-STEPS:]), peak


def comparisons(given: Given) -> Iterator[Comparison]:
    for points, k in SIZES:
        commands = (
            [sys.executable, __file__, json.dumps([title, points, k])] for title in VARIANTS
        )
        (seconds, megabytes), *peers = (json.loads(subprocess.check_output(c)) for c in commands)
        work = f"A DGCNN step on {SAMPLES} x {points:,} points: {megabytes / 1024:.1f} GB"
        for title, theirs in zip(list(VARIANTS)[1:], peers, strict=True):
            yield Comparison(work, seconds, f"{title}: {theirs[1] / 1024:.1f} GB", theirs[0])


if __name__ == "__main__":
    warnings.simplefilter("ignore", FutureWarning)
    print(json.dumps(measure(*json.loads(sys.argv[1]))))
