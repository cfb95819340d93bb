"""Time and memory of each command on an input, and on one that is ten times as large."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import SEED, SYNMOTOR, Cost, cost_of, ml

Costs = Iterator[tuple[str, Cost]]


def of_a_set(folder: Path, count: int) -> Costs:
    data = folder / "set"
    generate = *SYNMOTOR, "generate", data, f"--count={count}", f"--seed={SEED}", "--outputs=crops"
    yield "`generate --outputs crops`", cost_of(*generate)
    yield "The same again, with nothing to make", cost_of(*generate)
    yield "`report`", cost_of(*SYNMOTOR, "report", data)
    steps = "preset=cpu", "max_minutes=null", "epochs=1", "steps_per_epoch=100"
    yield "`train`, 100 steps", cost_of(*ml("train"), f"data={data}", f"run={folder}/run", *steps)
    yield "`check`", cost_of(*SYNMOTOR, "check", data)


def of_a_scan(folder: Path, points: int) -> Costs:
    width = round((points * 4 / 3) ** 0.5)
    (config := folder / "a.toml").write_text(f"[sensor]\nwidth={width}\nheight={width * 3 // 4}")
    scene = folder / "set/samples/000000/scene.ply"
    one = folder / "set", "--count=1", f"--seed={SEED}", "--outputs=scenes,crops"
    yield "`generate`, one scene", cost_of(*SYNMOTOR, "generate", *one, "--config", config)
    yield "`predict` on it", cost_of(*ml("predict"), f"input={scene}", f"output={folder}/found")


def compare(work: Path, measure: Callable[[Path, int], Costs], size: int, noun: str) -> None:
    columns: list[dict[str, Cost]] = []
    for each in size // 10, size:
        with tempfile.TemporaryDirectory(dir=work) as folder:
            columns.append({})
            for title, cost in measure(Path(folder), each):
                print(f"{title}, {each:,} {noun}: {cost.seconds:.1f} s", file=sys.stderr)
                columns[-1][title] = cost
    print(f"\n| | {size // 10:,} {noun} | {size:,} | Times as long | Times the memory |")
    print("|---" * 5 + "|")
    for (title, small), large in zip(columns[0].items(), columns[1].values(), strict=True):
        cells = [f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB" for cost in (small, large)]
        cells += [f"{b / a:.2f}" for a, b in zip(small, large, strict=True)]
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="A folder with 2.5 MB free for each sample")
    parser.add_argument("--samples", type=int, default=10_000, help="0 leaves the sets out")
    parser.add_argument("--points", type=int, default=10_000_000, help="0 leaves the scans out")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    if arguments.points:
        compare(arguments.work, of_a_scan, arguments.points, "points")
    if arguments.samples:
        compare(arguments.work, of_a_set, arguments.samples, "samples")
