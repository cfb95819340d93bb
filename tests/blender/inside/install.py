"""Install a zip as the Preferences window does."""

import sys

import bpy

path = sys.argv[-1]
if "legacy" in path:
    bpy.ops.preferences.addon_install(filepath=path)
    bpy.ops.preferences.addon_enable(module="synmotor")
else:
    bpy.ops.extensions.package_install_files(
        filepath=path, repo="user_default", enable_on_install=True
    )
bpy.context.preferences.view.show_splash = False
bpy.ops.wm.save_userpref()
assert hasattr(bpy.context.scene, "synmotor")
