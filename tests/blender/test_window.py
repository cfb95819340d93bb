"""A real Blender window under Xvfb, worked with the mouse and the keyboard."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from PIL import ImageGrab

SIZE = 1400, 1100
# In pixels below the sidebar's top edge
GENERATE_BUTTON, POT_LENGTH_SLIDER = 50, 217


class Window:
    def __init__(self, folder, environment):
        self.folder, self.environment = folder, environment

    def wait_for(self, condition, seconds=30):
        deadline, shown = time.monotonic() + seconds, None
        while time.monotonic() < deadline:
            if (self.folder / "status.json").exists():
                shown = json.loads((self.folder / "status.json").read_text())
                if condition(shown):
                    return shown
            time.sleep(0.05)
        self.screenshot("failed.png")
        raise TimeoutError(shown)

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)
        # A busy Blender would merge these events with the next, so wait for its loop to go round.
        turn = self.wait_for(lambda _: True)["turn"]
        self.wait_for(lambda shown: shown["turn"] > turn + 4)

    def point(self, x, y):
        self.do("mousemove", x - 1, y)
        self.do("mousemove", x, y)

    def python(self, code):
        (self.folder / "order").write_text(code)
        (self.folder / "order").rename(self.folder / "status.py")
        self.wait_for(lambda _: not (self.folder / "status.py").exists())

    def screenshot(self, name):
        ImageGrab.grab(xdisplay=self.environment["DISPLAY"]).save(self.folder / name)


@pytest.fixture
def window(executable, tmp_path):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb or xdotool is not installed")
    reader, writer = os.pipe()
    screen = ["Xvfb", "-displayfd", str(writer), "-screen", "0", f"{SIZE[0]}x{SIZE[1]}x24"]
    with subprocess.Popen(screen, pass_fds=[writer]) as server, (tmp_path / "log").open("w") as log:
        os.close(writer)
        with os.fdopen(reader) as number:
            environment = executable.environment | {"DISPLAY": f":{number.readline().strip()}"}
        script = Path(__file__).parent / "inside" / "watch_window.py"
        command = [executable.command[0], "-p", "0", "0", *map(str, SIZE), "-P", script, "--"]
        command += [tmp_path / "status.json", tmp_path / "data"]
        with subprocess.Popen(command, env=environment, stdout=log, stderr=log) as blender:
            yield Window(tmp_path, environment)
            blender.kill()
        server.terminate()
    assert "Traceback" not in (tmp_path / "log").read_text()


def open_our_tab(window):
    """Returns the middle of the sidebar's top edge."""
    left, top, width = window.wait_for(lambda shown: shown["sidebar"][2] > 100)["sidebar"]
    for y in range(top + 170, top + 400, 30):
        window.point(left + width - 10, y)
        window.do("click", 1)
        if window.wait_for(lambda _: True)["tab"]:
            break
    window.wait_for(lambda shown: shown["tab"])
    return left + width // 2 - 10, top


def test_a_new_user_makes_edits_and_undoes_a_motor(window):
    x, top = open_our_tab(window)
    window.point(x, top + GENERATE_BUTTON)
    window.do("click", 1)
    shown = window.wait_for(lambda shown: shown["objects"] == 3 + 14)
    assert shown["lengths"] == pytest.approx([0.082])
    assert shown["distance"] < 0.5
    window.point(x - 400, top + 500)
    time.sleep(1)
    window.screenshot("sidebar.png")

    window.point(x, top + POT_LENGTH_SLIDER)
    window.do("mousedown", 1)
    for step in 15, 30, 45:
        window.do("mousemove", x + step, top + POT_LENGTH_SLIDER)
    window.do("mouseup", 1)
    window.wait_for(lambda shown: shown["lengths"][0] > 0.085)

    window.point(x - 400, top + 500)
    window.do("key", "ctrl+z")
    window.wait_for(lambda shown: shown["lengths"] == pytest.approx([0.082]))
    window.do("key", "ctrl+z")
    window.wait_for(lambda shown: shown["objects"] == 3)
    window.do("key", "ctrl+shift+z")
    window.wait_for(lambda shown: shown["objects"] == 3 + 14)


def test_blender_stays_usable_while_it_generates(window):
    x, top = open_our_tab(window)
    window.python(
        "for panel in bpy.types.Panel.__subclasses__():\n"
        "    if panel.__name__.startswith('SYNMOTOR') and panel.bl_parent_id:\n"
        "        bpy.types.SYNMOTOR_PT_synmotor.append(panel.draw)\n"  # so that each is drawn
        "bpy.context.scene.synmotor.run.outputs = {'meshes'}\n"
        "bpy.ops.synmotor.generate_data_set('INVOKE_DEFAULT')"
    )
    window.wait_for(lambda _: (window.folder / "data" / "samples" / "000000").exists())
    window.point(x, top + GENERATE_BUTTON)
    window.do("click", 1)
    assert window.wait_for(lambda shown: shown["objects"] == 3 + 14)["generating"]
    window.python("bpy.ops.synmotor.cancel_data_set()")
    window.wait_for(lambda shown: not shown["generating"])
    assert 0 < len(list((window.folder / "data" / "samples").iterdir())) < 1000
