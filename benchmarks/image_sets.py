"""Time data sets with images through each interface, and follow a renderer's memory."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
from data_set import COMMANDS, SEED

from synmotor.dataset import OUTPUTS, Settings, generate, read_settings


def seconds(interface: str, out: Path, count: int, width: int) -> float:
    start = time.perf_counter()
    if interface == "Python":
        settings = Settings.from_dict({"image": {"image_width": width}})
        generate(out, count, SEED, outputs=list(OUTPUTS), settings=settings)
    else:
        flags = f"--count={count} --seed={SEED} --outputs={','.join(OUTPUTS)} --image-width={width}"
        path = {"PATH": os.defpath} if interface == "blender -b -P" else {}
        command = [*COMMANDS[interface], str(out), *flags.split()]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | path)
    return time.perf_counter() - start


def memory(out: Path, count: int) -> None:
    """One worker, with new materials in every image."""
    (out / "small.toml").write_text('preset = "randomized"\n[image]\nimage_width = 128')
    settings = read_settings(out / "small.toml")

    def note(done: int, total: int) -> None:
        if done and done % (total // 10) == 0:
            (worker,) = psutil.Process().children()
            print(f"  after {done:5} images{worker.memory_info().rss / 2**20:6.0f} MB", flush=True)

    generate(
        out / "set", count, SEED, outputs=["images"], settings=settings, workers=1, progress=note
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20, help="Samples in a timed set")
    parser.add_argument("--images", type=int, default=1000, help="For the memory; 0 leaves it out")
    arguments = parser.parse_args()
    runs = [("command", arguments.count, 1280), ("Python", arguments.count, 640)]
    runs += [("blender -b -P", 2, 640)] if shutil.which("blender", path=os.defpath) else []
    print("\nData sets with every output")
    for interface, count, width in runs if arguments.count else ():
        with tempfile.TemporaryDirectory() as out:
            took = seconds(interface, Path(out), count, width)
        rate = f"{took / count * 1000 / 60:6.0f} min for 1,000 at this rate"
        print(f"  {interface:14}{count:4} samples at {width:4} px{took:7.1f} s{rate}", flush=True)
    if arguments.images:
        with tempfile.TemporaryDirectory() as out:
            memory(Path(out), arguments.images)


if __name__ == "__main__":
    main()
