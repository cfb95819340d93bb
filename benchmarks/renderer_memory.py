"""Follow the memory of one renderer, with new materials in every image."""

import argparse
import tempfile
from pathlib import Path

import psutil
from timing import SEED

from synmotor.dataset import generate, read_settings


def note(done: int, total: int) -> None:
    if done and done % max(total // 10, 1) == 0:
        (worker,) = psutil.Process().children()
        print(f"after {done:5} images{worker.memory_info().rss / 2**20:6.0f} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=1000)
    count = parser.parse_args().images
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "small.toml")
        config.write_text('preset = "randomized"\n[image]\nimage_width = 128')
        generate(
            Path(folder, "set"), count, SEED, outputs=["images"], settings=read_settings(config),
            workers=1, progress=note,
        )  # fmt: skip
