"""One motor, built and exported, against MotorFactory."""

import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import SEED, Comparison, Given, best_seconds, in_blender, run

from synmotor.dataset import export_motor
from synmotor.motor import build_motor, sample_spec

MOTORS = 15  # three of each type


def mean_seconds(work: Callable[[int], object]) -> float:
    work(MOTORS)  # to warm up
    return best_seconds(lambda: [work(index) for index in range(MOTORS)]) / MOTORS


def comparisons(given: Given) -> Iterator[Comparison]:
    if not given.motorfactory:
        return
    import bpy

    import synmotor

    def python(index: int) -> None:
        export_motor(build_motor(sample_spec(SEED, index)), given.folder / f"python{index}")

    def sidebar(index: int) -> None:
        bpy.ops.synmotor.generate_motor(type=str(index % 5), seed=index)
        bpy.ops.synmotor.export(directory=str(given.folder))

    synmotor.register()
    script = in_blender(Path(__file__).with_name("time_motorfactory.py"))
    lines = map(str.split, run(*script, given.motorfactory, given.folder).splitlines())
    theirs = statistics.mean(float(words[1]) for words in lines if words[:1] == ["seconds"])
    for title, work in ("A motor and its files", python), ("The same in the sidebar", sidebar):
        yield Comparison(title, mean_seconds(work), "MotorFactory", theirs)
