"""Time one motor, built and exported, through each interface."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from synmotor.dataset import export_motor
from synmotor.motor import build_motor, sample_spec

MOTORS = 15  # three of each type


def mean_seconds(work: Callable[[int], object]) -> float:
    work(MOTORS)  # to warm up
    start = time.perf_counter()
    for index in range(MOTORS):
        work(index)
    return (time.perf_counter() - start) / MOTORS


def through_the_sidebar(folder: Path) -> dict[str, float]:
    import bpy

    import synmotor

    synmotor.register()

    def generate_and_export(index: int) -> None:
        bpy.ops.synmotor.generate_motor(type=str(index % 5), seed=index)
        bpy.ops.synmotor.export(directory=str(folder))

    def drag(index: int) -> None:
        roots[index % 5].synmotor.bottom_length_cm = 6 + index / 10
        bpy.context.view_layer.update()

    times = {"sidebar: Generate Motor and Export": mean_seconds(generate_and_export)}
    roots = [obj for obj in bpy.data.objects if obj.synmotor.is_motor]
    roots = list({root.synmotor.type: root for root in roots}.values())
    return times | {"sidebar: one step of a slider": mean_seconds(drag)}


def motorfactory_seconds(source: Path, folder: Path) -> float:
    script = Path(__file__).with_name("time_motorfactory.py")
    command = [
        "blender",
        "-b",
        "--factory-startup",
        "-P",
        *map(str, (script, "--", source, folder)),
    ]
    # Debian's Blender finds its Python through PATH.
    printed = subprocess.check_output(command, text=True, env=os.environ | {"PATH": os.defpath})
    lines = (line.split() for line in printed.splitlines())
    return statistics.mean(float(words[1]) for words in lines if words[:1] == ["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--motorfactory", type=Path, help="A copy of MotorFactory to time as well")
    peer = parser.parse_args().motorfactory
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def python(index: int) -> None:
            export_motor(build_motor(sample_spec(123, index)), folder / f"python{index}")

        def command(index: int) -> None:
            flags = ["motor", str(folder / f"command{index}"), f"--type={index % 5}"]
            subprocess.run(
                [sys.executable, "-m", "synmotor", *flags], check=True, capture_output=True
            )

        times = {"Python": mean_seconds(python), "command, with its start": mean_seconds(command)}
        times |= through_the_sidebar(folder)
        theirs = motorfactory_seconds(peer, folder) if peer else None
    print("\nOne motor, built and exported")
    if theirs:
        print(f"  {'MotorFactory':36}{theirs:7.3f} s")
    for title, seconds in times.items():
        ratio = f"{theirs / seconds:7.1f}x" if theirs and "slider" not in title else ""
        print(f"  {title:36}{seconds:7.3f} s{ratio}")


if __name__ == "__main__":
    main()
