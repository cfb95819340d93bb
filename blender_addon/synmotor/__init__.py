"""Parametric electric motors and labelled scans: a library, a command and a Blender add-on."""

__version__ = "0.1.0"


# Blender calls these two. The late import keeps the rest of the package free of bpy.
def register() -> None:
    from . import blender

    blender.register()


def unregister() -> None:
    from . import blender

    blender.unregister()
