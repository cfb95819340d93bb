"""Each page's commands and programs, run in their order in an empty folder.

They are made small, and their folders get names with a space, an accent, a comma and a `=`.
"""

import importlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import trimesh
from helpers import PAGES, ROOT, SMALL_CAMERA, furniture, record_of
from PIL import Image
from plyfile import PlyData

from synmotor import cli

FOLDERS = re.compile(r"\b(OUT|OTHER|QUICK|SET|DEST|MY_SCANS|SHARD_.|ModelNet10|runs|results)\b")
BRIEFLY = {
    "train": "max_minutes=null epochs=1 steps_per_epoch=2 batch_size=2 devices=1",
    "evaluate": "most=1",
    "predict": "overwrite=true",
    "model=yolo": "model.pretrained=false",
    "model=photonet": "preset=finetune",  # two steps from scratch would find nothing
    "experiment=iterative_seg": "points=256",
}
MADE_IN_PYTHON = {
    "motors.md": ["my-motor/motor.stl"],
    "data-sets.md": ["my-data/samples/*/crop.ply"],
    "predicting.md": ["scan.png"],
}


def odd(text):
    return FOLDERS.sub(r"\1 é, a=b", text)


def examples(page):
    """(language, one command or one program)"""
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL):
        yield from (
            (language, each) for each in (code.splitlines() if language == "sh" else [code])
        )


class Reader:
    """Has the files that the manual takes its reader to have."""

    def __init__(self, request):
        self.fixture = request.getfixturevalue

    def sample(self, name):
        return self.fixture("full_size_set") / "samples" / "000000" / name

    def points(self, scale=1):
        crop = PlyData.read(self.sample("crop.ply"))["vertex"]
        return np.column_stack([*(scale * crop[axis] for axis in "xyz"), crop["label"]])

    def cloud(self, path, scale):
        from pypcd4 import PointCloud

        PointCloud.from_xyz_points(self.points(scale)[:, :3]).save(path)

    def picture(self, name, path, change=lambda image: image):
        change(Image.open(self.sample(name))).save(path)

    def scans(self, path):
        path.mkdir()
        np.save(path / "a.npy", self.points(1000)[::3])

    def blend(self, path):
        save = f"import bpy; bpy.ops.wm.save_as_mainfile(filepath={str(path.absolute())!r})"
        in_blender(["blender", "-b", "--python-expr", save])

    def shard(self, path, number):
        generate(["generate", path, "--shard", f"{number}/2"])

    def provide(self, text):
        def millimetres(image):
            return Image.fromarray((np.asarray(image) * 1000).round().astype(np.uint16))

        makers = {
            "data=OUT": lambda path: shutil.copytree(self.fixture("image_set"), path),
            "MY_SCANS": self.scans,
            "ModelNet10": lambda path: shutil.copytree(self.fixture("mesh_folder"), path),
            "SHARD_A": lambda path: self.shard(path, 0),
            "SHARD_B": lambda path: self.shard(path, 1),
            "scene.toml": lambda path: path.write_text(SMALL_CAMERA),
            "scene.blend": self.blend,
            "motors.csv": lambda path: path.write_text("type\n" + "3\n" * 10),
            "part.stl": lambda path: furniture("chair", 0).apply_scale(1000).export(path),
            "room.glb": lambda path: trimesh.creation.box((9, 9, 9)).export(path),
            "scan.pcd": lambda path: self.cloud(path, 1000),
            "room.pcd": lambda path: self.cloud(path, 1),
            "scan.npy": lambda path: np.save(path, self.points(1000)[:, :3]),
            "view.npy": lambda path: np.save(path, self.points()[:, :3]),
            "scan.ply": lambda path: shutil.copy(self.sample("crop.ply"), path),
            "photo.jpg": lambda path: self.picture("rgb.png", path),
            "photo.png": lambda path: self.picture("rgb.png", path),
            "depth.png": lambda path: self.picture("depth.tiff", path, millimetres),
            "camera.json": lambda path: path.write_text(json.dumps(record_of(self.sample("")))),
        }
        for name, make in makers.items():
            if name in text and not (path := Path(odd(name.removeprefix("data=")))).exists():
                make(path)


def smaller(words):
    """A scan or a photo for `predict` keeps its size."""
    if words[0] in ("photos", "motors"):
        return ["--count=1" if words[0] == "photos" else "--count=10"]
    Path("small.toml").write_text(SMALL_CAMERA)
    count = 1 if {"blenderproc", "draft"} & set(words) else 10
    return [f"--count={count}", "--config=small.toml", "--quality=draft"]


def generate(words):
    assert cli.main([*map(str, words), *smaller(words[1:])]) == 0


def in_blender(words):
    if not shutil.which("blender"):
        pytest.skip("no Blender executable is on PATH")
    words = [str(ROOT / word) if word.startswith("blensor_scripts") else word for word in words]
    words += smaller(words[words.index("--") + 1 :]) if "generate.py" in str(words) else []
    words += ["--frames", "1-2"] * ("--frames" in words)
    profile = {"HOME": str(Path.cwd()), "PWD": str(Path.cwd()), "PATH": os.defpath}
    subprocess.run(words, env=profile, check=True)


def follow(words):
    match words:
        case ["make", target]:
            subprocess.run(["make", "--dry-run", "-C", ROOT, target], check=True)
        case ["pip", "install", wanted]:
            folder, extra = re.fullmatch(r"(.*)\[(\w+)\]", wanted).groups()
            project = tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
            assert extra in project["optional-dependencies"]
        case ["sbatch", *_, "--wrap", command]:
            follow(
                shlex.split(command.replace("$SLURM_ARRAY_TASK_ID", "1").replace(odd("OUT"), "s"))
            )
        case _ if "ray" in words or "--ray" in words:
            pass  # tests/scale/test_ray.py runs these, in a network of their own
        case ["synmotor", "generate", *_]:
            generate(words[1:])
        case ["synmotor", *rest]:
            assert cli.main(rest) == 0
        case ["python", "-m", module, *keys]:
            brief = (BRIEFLY.get(word, "") for word in (module.partition(".")[2], *keys))
            importlib.import_module(module)._main([*keys, *" ".join(brief).split()])
        case ["blender", *_]:
            in_blender(words)
        case _:
            pytest.fail(f"nothing runs {words}")


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda page: page.name)
def test_a_page(page, request, tmp_path, monkeypatch, capsys):
    if page.name in ("README.md", "blender.md", "images.md", "photos.md"):
        request.getfixturevalue("image_set")  # skipped without bpy
    monkeypatch.chdir(tmp_path)
    reader = Reader(request)
    for language, text in examples(page):
        print("$", text)
        reader.provide(text)
        # The manual's camera has a quarter of the pixels of the tests' photo.
        text = text.replace("615,615,320,240", "1600,1600,639.5,479.5")
        if language == "sh":
            follow([odd(word) for word in shlex.split(text, comments=True)])
        elif "import bpy" in text:
            program = f"import bpy, synmotor; synmotor.register()\n{text}"
            subprocess.run([sys.executable, "-c", program], check=True)
        else:
            exec(odd(text), {})
    assert any(tmp_path.iterdir())
    for pattern in MADE_IN_PYTHON.get(page.name, ()):
        assert list(tmp_path.glob(pattern)), pattern
    if page.name == "predicting.md":
        assert "'kind': 'cover'" in capsys.readouterr().out
