"""In Blender 3.4: time a user's copy of MotorFactory on one motor of each type, with its export."""

import importlib
import sys
import time
from pathlib import Path

import addon_utils
import bpy

source, folder = sys.argv[-2:]
sys.path.append(source)
peer = importlib.import_module("src")
operator = peer.Motor_Factory_Operator
# It assigns its properties, as Blender 2.90 allowed; later versions read only annotations.
for name, value in list(vars(operator).items()):
    if isinstance(value, bpy.props._PropertyDeferred):
        operator.__annotations__[name] = value
        delattr(operator, name)
addon_utils.enable("add_mesh_BoltFactory", default_set=True)
peer.register()

for gears, cover in ("A", "1"), ("A", "2"), ("A", ""), ("B", "1"), ("B", ""):
    bpy.data.batch_remove(list(bpy.data.objects))
    out = Path(folder) / f"peer{gears}{cover}"
    out.mkdir()
    choice = {f"mf_Extension_Type_{gears}": f"mf_Extension_Type_{cover}" if cover else "mf_None"}
    start = time.perf_counter()
    bpy.ops.mesh.add_motor(save_path=f"{out}/", mf_Top_Type=f"mf_Top_Type_{gears}", **choice)
    print("\nseconds", time.perf_counter() - start)
