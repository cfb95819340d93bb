"""One table: our time and a peer's, on the same work."""

import argparse
import contextlib
import importlib
import json
import os
import sys
import tempfile
import warnings
from pathlib import Path

from timing import Comparison, Given, run

from synmotor_ml.command import ask_for_huge_pages

PARTS = ("motor", "scans", "images", "partial_views", "clouds", "training_step", "predicting")
_MARK = "comparison: "  # Blender prints other lines too


def measure(part: str, *paths: str) -> None:
    """In a process of its own, so that no part finds another's libraries, threads or memory."""
    warnings.simplefilter("ignore", FutureWarning)
    ask_for_huge_pages()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        given = Given(Path(folder), *(Path(path) if path else None for path in paths))
        for row in importlib.import_module(part).comparisons(given):
            print(f"\n{_MARK}{json.dumps(row)}", flush=True)
    os._exit(0)  # bpy's own way out can hang


def _time(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--motorfactory", default="", help="A copy of MotorFactory 2.0")
    parser.add_argument("--modelnet", default="", help="A folder with OFF files; else motors serve")
    parser.add_argument("--detector", default="", help="A run of model=yolo")
    chosen = parser.parse_args()
    paths = [
        each and Path(each).absolute()
        for each in (chosen.motorfactory, chosen.modelnet, chosen.detector)
    ]
    print("| Work | Ours | Peer | Its time | Times faster |", "|---" * 5 + "|", sep="\n")
    for part in chosen.parts:
        lines = run(sys.executable, __file__, "measure", part, *paths).splitlines()
        last = None
        for line in (line.removeprefix(_MARK) for line in lines if line.startswith(_MARK)):
            row = Comparison(*json.loads(line))
            ours = ("", "") if row[:2] == last else (row.work, _time(row.seconds))
            ratio, last = row.peer_seconds / row.seconds, row[:2]
            cells = *ours, row.peer, _time(row.peer_seconds), f"{ratio:.{int(ratio < 10)}f}"
            print(f"| {' | '.join(cells)} |".replace("  ", " "), flush=True)


if __name__ == "__main__":
    measure(*sys.argv[2:]) if sys.argv[1:2] == ["measure"] else main()
