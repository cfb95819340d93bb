"""One table: the seconds of each feature through each interface, on a small and a large input."""

import argparse
import contextlib
import itertools
import os
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from partial_views import some_meshes, view_of
from scans import bumpy_ball
from timing import BLENDER, SEED, SYNMOTOR, best_seconds, in_blender, ml, run

import synmotor
from synmotor import dataset
from synmotor.motor import MotorSpec, build_motor
from synmotor.sensors import scan
from synmotor.sensors.placing import Placement
from synmotor_ml.command import ask_for_huge_pages

OUT = Path("out")  # what a feature writes; it is removed before each run
Work = Callable[[], object] | None
_ENOUGH_S = 8  # work is run three times, or until it has taken this long


class Feature(NamedTuple):
    title: str
    python: Work = None
    command: Work = None
    script: Work = None
    sidebar: Work = None


def command(*words: object) -> Work:
    return partial(run, *SYNMOTOR, *words)


def script(name: str, *words: object) -> Work:
    return partial(run, *in_blender(name), *words) if BLENDER else None


def motors() -> Iterator[Feature]:
    seeds = itertools.count(SEED)

    def in_sidebar(**export: Any) -> None:
        bpy.ops.synmotor.generate_motor(type="1", seed=next(seeds))  # the last motor is cached
        bpy.ops.synmotor.export(directory=str(OUT.absolute()), **export)

    def in_python() -> None:
        dataset.export_motor(build_motor(MotorSpec(type=1, seed=SEED)), OUT)

    def drag() -> None:
        bpy.context.object.synmotor.bottom_length_cm += 0.01
        bpy.context.view_layer.update()

    yield Feature("`--help`", None, command("--help"), script("generate.py", "--help"))
    yield Feature(
        "A motor and its files", in_python, command("motor", OUT, "--type=1"), None, in_sidebar
    )
    yield Feature("With baked textures", sidebar=partial(in_sidebar, format="glb", bake=True))
    yield Feature("One step of a slider", sidebar=drag)
    yield Feature("Build Scene", sidebar=bpy.ops.synmotor.build_scene)


def _scan_of(title: str, mesh: Path, width: int) -> Feature:
    """Of the open scene, which that file holds too."""
    size, cloud = {"width": width, "height": width * 3 // 4}, OUT / "a.ply"
    flags = *(f"--{side}={pixels}" for side, pixels in size.items()), "--out", cloud
    eye = tuple(bpy.context.scene.camera.location)
    chosen, blend = bpy.context.scene.synmotor.scan, mesh.with_suffix(".blend")
    chosen.sensor.width, chosen.sensor.height = size.values()
    chosen.file, chosen.show = str(cloud.absolute()), False

    def in_python() -> None:
        surfaces, sensor = dataset.read_meshes([mesh]), dataset.read_sensor("benchmark", **size)
        pose = Placement(position=eye).poses(surfaces, sensor)[0]
        dataset.write_scan(scan(surfaces, sensor, pose), cloud)

    if BLENDER:  # it may be too old for a file of this bpy
        prepare = Path(__file__).with_name("mesh_as_blend.py")
        run(*in_blender(prepare), mesh, blend, *eye)
    at = "--position=" + ",".join(map(str, eye))
    ways = in_python, command("scan", mesh, at, *flags), script("scan.py", blend, *flags)
    return Feature(f"A scan of {width} x {size['height']}, {title}", *ways, bpy.ops.synmotor.scan)


def scans() -> Iterator[Feature]:
    from mesh_as_blend import show

    dataset.export_motor(build_motor(MotorSpec(seed=SEED)), "motor")
    bumpy_ball().export("ball.ply")
    for title, mesh, width, eye in (
        ("one motor", Path("motor/motor.obj"), 176, (0, -0.4, 0.1)),
        ("2 million triangles", Path("ball.ply"), 1280, (0, -0.7, 0.1)),
    ):
        show(mesh, eye)
        yield _scan_of(title, mesh, width)


def _set_of(count: int, width: int = 0) -> Feature:
    outputs = [output for output in dataset.OUTPUTS if width or output != "images"]
    settings = dataset.Settings.from_dict({"image": {"image_width": width}} if width else {})
    flags = [OUT, f"--count={count}", f"--seed={SEED}", f"--outputs={','.join(outputs)}"]
    flags += [f"--image-width={width}"] * bool(width)
    chosen = bpy.context.scene.synmotor
    chosen.run.folder, chosen.run.count, chosen.run.seed = str(OUT.absolute()), count, SEED
    chosen.run.outputs, chosen.settings.image.image_width = set(outputs), width
    return Feature(
        f"{count} samples" + f" with images {width} wide" * bool(width),
        partial(dataset.generate, OUT, count, SEED, outputs=outputs, settings=settings),
        command("generate", *flags),
        script("generate.py", *flags),
        bpy.ops.synmotor.generate_data_set,
    )


def data_sets() -> Iterator[Feature]:
    yield _set_of(2, 320)
    yield _set_of(2, 1280)
    OUT.rename("images")
    for count in 2, 50:
        yield _set_of(count)
        OUT.rename(data := f"set{count}")
        page = OUT / "report.html"
        uses: dict[str, tuple[Work, Work]] = {
            "check": (partial(dataset.check, data), command("check", data)),
            "report": (
                partial(dataset.write_report, data, page),
                command("report", data, "--page", page),
            ),
            "export": (
                partial(dataset.export_data_set, data, OUT, "pcd"),
                command("export", data, OUT, "--format=pcd"),
            ),
            "join": (partial(dataset.join, OUT, [data]), command("join", OUT, data)),
        }
        yield from (Feature(f"`{name}` of them", *ways) for name, ways in uses.items())


def views(modelnet: Path | None) -> Iterator[Feature]:
    meshes = some_meshes(modelnet, Path("many"))
    Path("few/things").mkdir(parents=True)
    for mesh in meshes[:: len(meshes) // 3][:3]:
        shutil.copy(mesh, "few/things")
    for folder, count in ("few", 3), ("many", len(meshes)):
        ways = partial(dataset.make_views, folder, OUT), command("views", folder, OUT)
        yield Feature(f"Views of {count} meshes", *ways, script("views.py", folder, OUT))
    for width in 128, 1280:
        np.save(f"view{width}.npy", view_of(dataset.read_meshes(meshes[:1]), width))


def untrained(model: str) -> str:
    """A classifier's checkpoint. Its time does not depend on its weights."""
    from synmotor_ml.arguments import compose_config
    from synmotor_ml.config import TrainConfig
    from synmotor_ml.tasks.runs import network_entries, write_checkpoint
    from synmotor_ml.tasks.shapes.network import ShapeNetwork

    config: Any = compose_config("train", TrainConfig, [f"model={model}"])
    directions = dataset.ViewOptions().directions().tolist()
    network = ShapeNetwork(vars(config.model), [*"0123456789"], directions, config.mirror, None)
    write_checkpoint(network_entries(network), Path(name := f"{model}.ckpt"))
    return name


def learning() -> Iterator[Feature]:
    ask_for_huge_pages()
    from synmotor_ml.data.photos import open_image
    from synmotor_ml.evaluate import evaluate
    from synmotor_ml.predict import predict
    from synmotor_ml.train import train

    def started(name: str, *keys: str) -> Work:
        return partial(run, *ml(name), *keys)

    yield Feature("`train --help`", command=started("train", "--help"))
    for steps in 2, 50:
        keys = ["epochs=1", f"steps_per_epoch={steps}"]
        by_command = started("train", "data=set50", f"run={OUT}", *keys)
        yield Feature(f"`train`, {steps} steps", partial(train, "set50", OUT, keys), by_command)
    for most in 1, 10:
        by_command = started("evaluate", "data=set50", f"output={OUT}", f"most={most}")
        yield Feature(
            f"`evaluate` on {most}",
            partial(evaluate, "set50", None, [f"most={most}"], OUT),
            by_command,
        )
    open_image(photo := Path("images/samples/000000/rgb.png")).resize((4000, 3000)).save("a.jpg")
    inputs = {f"a {name}": (f"set50/samples/000000/{name}.ply", "") for name in ("crop", "scene")}
    inputs |= {"a PNG of 1280 x 960": (str(photo), ""), "a JPEG of 4000 x 3000": ("a.jpg", "")}
    for model, width in ("viewnet", 128), ("viewnet", 1280), ("par3dnet", 128), ("pointnet", 128):
        points = len(np.load(view := f"view{width}.npy"))
        inputs[f"{points:,} points, by `{model}`"] = view, untrained(model)
    for title, (path, network) in inputs.items():
        by_command = started("predict", f"input={path}", f"output={OUT}", f"checkpoint={network}")
        yield Feature(f"`predict` on {title}", partial(predict, path, OUT, (), network), by_command)


def seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    while sum(times) < _ENOUGH_S and len(times) < 3:
        shutil.rmtree(OUT, ignore_errors=True)
        times.append(best_seconds(work))
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modelnet", type=Path, help="A folder with OFF files; else motors serve")
    modelnet = parser.parse_args().modelnet
    parts = motors(), scans(), data_sets(), views(modelnet and modelnet.absolute()), learning()
    warnings.simplefilter("ignore", FutureWarning)
    synmotor.register()
    with (
        os.fdopen(os.dup(1), "w") as out,
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
    ):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # what the features print
        print("| | Python | Command | `blender -b -P` | Sidebar |\n" + "|---" * 5 + "|", file=out)
        for title, *ways in (feature for part in parts for feature in part):
            cells = (f" {seconds(way):.2f} " if way else " " for way in ways)
            print(f"| {title} |{'|'.join(cells)}|", file=out, flush=True)
    os._exit(0)  # bpy's own way out can hang


if __name__ == "__main__":
    main()
