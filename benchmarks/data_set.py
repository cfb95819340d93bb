"""Time whole data sets through each interface, without images and with them."""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from synmotor.cores import available_cores
from synmotor.dataset import generate

SCRIPT = Path(__file__).resolve().parents[1] / "blensor_scripts" / "generate.py"
SEED = 123  # not the benchmark set's
COMMANDS = {
    "command": [sys.executable, "-m", "synmotor", "generate"],
    "blender -b -P": ["blender", "-b", "--factory-startup", "-P", str(SCRIPT), "--"],
}


def make(interface: str, out: Path, count: int) -> None:
    if interface == "Python":
        generate(out, count, SEED)
    else:
        command = [*COMMANDS[interface], str(out), f"--count={count}", f"--seed={SEED}"]
        subprocess.run(command, check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="A folder with 22 MB free for each sample")
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    runs = [("Python", 10), ("command", 10), ("command", arguments.count)]
    runs += [("blender -b -P", 10)] if shutil.which("blender", path=os.defpath) else []
    print(f"\nData sets on {available_cores()} cores")
    for interface, count in runs:
        with tempfile.TemporaryDirectory(dir=arguments.work) as out:
            start = time.perf_counter()
            make(interface, Path(out), count)
            seconds = time.perf_counter() - start
        # The largest process so far; in the last run that may be Blender itself.
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(
            f"  {interface:14}{count:5} samples{seconds:7.1f} s"
            f"{seconds / count * 1000 / 60:6.1f} min for 1,000 at this rate{peak:6.0f} MB a process"
        )


if __name__ == "__main__":
    main()
