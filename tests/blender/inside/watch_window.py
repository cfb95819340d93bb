"""Open the sidebar, and keep writing what the window shows to a JSON file."""

import itertools
import json
import sys
from pathlib import Path

import bpy

status, folder = map(Path, sys.argv[-2:])
drawn, turns = set(), itertools.count()


def start():
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    area.spaces.active.show_region_ui = True
    bpy.context.scene.synmotor.run.folder = str(folder)
    bpy.types.SYNMOTOR_PT_synmotor.append(lambda panel, context: drawn.add("tab"))
    bpy.app.timers.register(report, persistent=True)


def report():
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    sidebar, window = next(r for r in area.regions if r.type == "UI"), bpy.context.window
    # A test leaves Python beside the status file, for what has no button.
    orders = status.with_suffix(".py")
    if orders.exists():
        code = orders.read_text()
        orders.unlink()
        with bpy.context.temp_override(window=window, area=area):
            exec(code)
    shown = {
        "turn": next(turns),
        "sidebar": [sidebar.x, window.height - sidebar.y - sidebar.height, sidebar.width],
        "tab": "tab" in drawn,
        "objects": len(bpy.data.objects),
        "lengths": [o.dimensions.z for o in bpy.data.objects if o.name.startswith("pole_pot")],
        "distance": area.spaces.active.region_3d.view_distance,
        "generating": not bpy.ops.synmotor.generate_data_set.poll(),
    }
    status.with_suffix(".new").write_text(json.dumps(shown))
    status.with_suffix(".new").replace(status)
    return 0.05


bpy.app.timers.register(start, first_interval=0.1)
