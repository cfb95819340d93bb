"""Print docs/parameters.md from the declarations."""

import json

from synmotor.dataset import ExportOptions, ScanOptions, Settings, ViewOptions
from synmotor.dataset.batch import Spread
from synmotor.dataset.generate import Run
from synmotor.motor import MotorSpec
from synmotor.params import Params
from synmotor.sensors import Sensor, SensorChoice
from synmotor.sensors.placing import Placement

INTRODUCTION = """# Parameters

<!-- Written by `make reference`. -->

A parameter has one name in Python, in Blender (`object.synmotor.NAME`) and in settings files. On
the command line it is `--NAME`, with dashes for underscores.
"""


def table(title: str, group: type[Params]) -> str:
    lines = [f"\n## {title}\n", (group.__doc__ or "").partition(f"{group.__name__}(")[0], ""]
    lines += ["| Name | Default | Allowed | Meaning |", "|---|---|---|---|"]
    for name, declared in group.declared().items():
        if group is SensorChoice and declared.default is None:  # they are under "A sensor"
            continue
        only = f" (for {', '.join(map(str, declared.types))})" if declared.types else ""
        default = json.dumps(declared.default)
        lines.append(f"| `{name}` | `{default}` | {declared.allowed()} | {declared.help}{only} |")
    return "\n".join(lines).replace("\n\n\n\n", "\n\n") + "\n"


def page() -> str:
    groups: dict[str, type[Params]] = {
        "A motor: `MotorSpec` and `synmotor motor`": MotorSpec,
        "Export: `ExportOptions` and `synmotor motor`": ExportOptions,
        "A run: `generate()` and `synmotor generate`": Run,
        "Spreading the work: `synmotor generate` and `synmotor views`": Spread,
        **{f"Settings file: `[{name}]`": group for name, group in Settings.sections().items()},
        "A sensor: `Sensor`, `[sensor]` and `synmotor scan`": Sensor,
        "A scan's file: `ScanOptions` and `synmotor scan`": ScanOptions,
        "Placing the sensor: `synmotor scan`": Placement,
        "Partial views: `ViewOptions` and `synmotor views`": ViewOptions,
    }
    return INTRODUCTION + "".join(table(title, group) for title, group in groups.items())


if __name__ == "__main__":
    print(page(), end="")
