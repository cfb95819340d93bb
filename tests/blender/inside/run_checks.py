"""Run every check in this Blender, and write each one's traceback, or null, to a JSON file."""

import json
import sys
import tempfile
import traceback
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))

import checks_of_files
import checks_of_motors
import checks_of_scans
from tools import addon_name

results = {}
for module in checks_of_motors, checks_of_files, checks_of_scans:
    for name, check in vars(module).items():
        if name.startswith("check_"):
            bpy.ops.wm.read_homefile(use_empty=True)
            bpy.ops.preferences.addon_enable(module=addon_name())
            with tempfile.TemporaryDirectory() as folder:
                try:
                    results[name] = check(Path(folder))
                except Exception:
                    results[name] = traceback.format_exc()
Path(sys.argv[-1]).write_text(json.dumps(results))
