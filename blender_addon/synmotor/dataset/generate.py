"""Make a data set, or finish or extend one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from threading import Event

from ..errors import SynMotorError
from ..params import MAX_SEED, Params, param
from ..sensors.truth import colour_camera
from .batch import Progress, Spread, run_batch
from .claims import Claim, Shard, refuse_too_little_disk
from .folder import Folder, finish
from .sample import OUTPUTS, RECORD, own_fixture, usual_bytes
from .sample_folder import commit, lacking, sample_folder
from .settings import Settings
from .table_motors import Table, read_table
from .workers import Rendering, Worker, rendering_worker

_WITHOUT_IMAGES = ("meshes", "scenes", "crops")


class Cancelled(SynMotorError):
    """The run was stopped on request; what it finished is kept."""


@dataclass(frozen=True, kw_only=True)
class Run(Params):
    count: int = param("whole", 1000, "Samples", "How many samples the set has", 1, 1_000_000)
    seed: int = param("whole", 0, "Seed", "The same seed gives the same samples", 0, MAX_SEED)
    outputs: tuple[str, ...] = param(
        "subset", _WITHOUT_IMAGES, "Outputs", "What to write for each sample",
        choices={output: output.title() for output in OUTPUTS},
    )  # fmt: skip
    workers: int = param(**vars(Spread.declared()["workers"]))
    gpu: bool = param("flag", True, "GPU", "Render on a GPU, if there is one")
    blender: str = param(
        "path", "", "Blender", "An executable to render with, instead of this Blender or bpy"
    )


def generate(
    out: Path | str,
    count: int | None = None,
    seed: int = 0,
    *,
    outputs: Sequence[str] = _WITHOUT_IMAGES,
    settings: Settings | None = None,
    table: Table | Path | str | None = None,
    workers: int = 0,
    shard: str = "",
    ray: str = "",
    gpu: bool = True,
    blender: Path | str = "",
    progress: Progress = lambda done, total: None,
    cancel: Event | None = None,
) -> int:
    """Give the first `count` samples of `out` these outputs; returns how many had to be made.

    `count` is 1,000 by default, or with a `table` all of its rows. Of the shards in one folder,
    the last to finish writes the tables.
    """
    settings = settings or Settings()
    if isinstance(table, Path | str):
        table = read_table(table)
    views = settings.camera.views
    if count is None:
        count = len(table.rows) * views if table else Run.count
    run = Run(count=count, seed=seed, outputs=outputs, workers=workers, gpu=gpu, blender=blender)  # type: ignore[arg-type]
    spread, part = Spread(workers=workers, shard=shard, ray=ray), Shard.named(shard)
    if table and run.count > len(table.rows) * views:
        raise SynMotorError(
            f"{table.path} has {len(table.rows)} motors, too few for {run.count} samples"
        )
    # These refuse what cannot work, before the folder is claimed.
    own_fixture(settings)
    if "images" in run.outputs:
        if not spread.ray:
            rendering_worker(settings.image.renderer, run.blender)
        for sensor in settings.sensor.sensors().values():
            colour_camera(sensor, settings.image.image_width)
    motors = table.motors(run.seed, settings) if table else None
    folder = Folder(Path(out), settings, run.seed, motors, "images" in run.outputs)
    sizes, begun = usual_bytes(settings), sum(1 for _ in folder.path.glob("samples/*"))
    new = len(part.places(run.count)) - begun
    refuse_too_little_disk(folder.path, new * sum(sizes[output] for output in run.outputs))
    if spread.ray:
        spread.crew(None)  # so that a wrong address leaves no folder
    with folder.claimed(run.count, part) as (claim, listed):
        # The tables go on listing the samples past `count`, and are made from their records.
        whole = max(run.count, listed)
        tasks = dict(_unfinished(folder.path, part.places(whole), run))
        refuse_too_little_disk(folder.path, sum(sizes[o] for of in tasks.values() for o in of))
        total = max(len(part.places(run.count)), len(tasks))

        def report(made: int) -> None:
            if cancel and cancel.is_set():
                raise Cancelled(f"cancelled with {len(tasks) - made} samples still to make")
            progress(total - len(tasks) + made, total)

        report(0)
        _make(folder, claim, tasks, run, spread, report)
        with claim.gate:
            if part.of == 1 or not any(_unfinished(folder.path, range(whole)[::-1], run)):
                finish(claim, folder.manifest(whole), whole)
    return len(tasks)


def _unfinished(path: Path, indices: range, run: Run) -> Iterator[tuple[int, list[str]]]:
    """With the outputs that each lacks."""
    for index in indices:
        sample = sample_folder(path, index)
        lacks = lacking(sample, run.outputs if index < run.count else ())
        if lacks or not (sample / RECORD).exists():
            yield index, lacks


def _make(
    folder: Folder, claim: Claim, tasks: dict[int, list[str]], run: Run, spread: Spread,
    report: Callable[[int], None],
) -> None:  # fmt: skip
    settings, rendering = folder.settings, None
    if any("images" in outputs for outputs in tasks.values()):
        rendering = Rendering(settings.image.renderer, run.blender)
    if mesh := settings.fixture.mesh:  # a cluster's workers start in another folder
        fixture = replace(settings.fixture, mesh=str(Path(mesh).absolute()))
        settings = replace(settings, fixture=fixture)
    common = {"settings": settings.to_dict(), "seed": folder.seed, "gpu": run.gpu}

    def make(worker: Worker, index: int, staged: Path) -> None:
        sample = sample_folder(folder.path, index).absolute()
        given = asdict(folder.table[index // settings.camera.views]) if folder.table else None
        task = {"index": index, "outputs": tasks[index], "given": given}
        paths = {"staged": str(staged), "existing": str(sample)}
        worker.do("sample", f"sample {index}", common | task | paths)
        commit(sample, staged)

    run_batch(claim.staging, list(tasks), make, spread.crew(rendering), report)
