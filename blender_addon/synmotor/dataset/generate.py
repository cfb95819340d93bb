"""Make a data set, or finish or extend one."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event

from ..cores import available_cores
from ..errors import SynMotorError
from ..params import MAX_SEED, Params, param
from ..sensors.truth import colour_camera
from .batch import Progress, run_batch
from .folder import Folder
from .sample import OUTPUTS, RECORD, own_fixture
from .sample_folder import commit, lacking, sample_folder
from .settings import Settings
from .table_motors import Table, read_table
from .workers import PYTHON_WORKER, Worker, rendering_worker

_WITHOUT_IMAGES = ("meshes", "scenes", "crops")
_MOST_RENDERERS = 4  # by default: each uses every core, and needs its own memory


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
    workers: int = param(
        "whole",
        0,
        "Workers",
        "Processes at once; 0 is one a core, and 4 at most for images",
        0,
        512,
    )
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
    gpu: bool = True,
    blender: Path | str = "",
    progress: Progress = lambda done, total: None,
    cancel: Event | None = None,
) -> int:
    """Give the first `count` samples of `out` these outputs; returns how many had to be made.

    `count` is 1,000 by default, or with a `table` all of its rows.
    """
    settings = settings or Settings()
    if isinstance(table, Path | str):
        table = read_table(table)
    views = settings.camera.views
    if count is None:
        count = len(table.rows) * views if table else Run.count
    run = Run(count=count, seed=seed, outputs=outputs, workers=workers, gpu=gpu, blender=blender)  # type: ignore[arg-type]
    if table and run.count > len(table.rows) * views:
        raise SynMotorError(
            f"{table.path} has {len(table.rows)} motors, too few for {run.count} samples"
        )
    # These refuse what cannot work, before the folder is claimed.
    own_fixture(settings)
    if "images" in run.outputs:
        rendering_worker(settings.image.renderer, run.blender)
        for sensor in settings.sensor.sensors().values():
            colour_camera(sensor, settings.image.image_width)
    motors = table.motors(run.seed, settings) if table else None
    folder = Folder(Path(out), settings, run.seed, motors, "images" in run.outputs)
    with folder.claimed(run.count) as listed:
        tasks = {}
        # The tables go on listing the samples past `count`, and are made from their records.
        for index in range(max(run.count, listed)):
            sample = sample_folder(folder.path, index)
            lacks = lacking(sample, run.outputs if index < run.count else ())
            if lacks or not (sample / RECORD).exists():
                tasks[index] = lacks
        total = max(run.count, len(tasks))

        def report(made: int) -> None:
            if cancel and cancel.is_set():
                raise Cancelled(f"cancelled with {len(tasks) - made} samples still to make")
            progress(total - len(tasks) + made, total)

        report(0)
        _make(folder, tasks, run, report)
        folder.finish(max(run.count, listed))
    return len(tasks)


def _make(
    folder: Folder, tasks: dict[int, list[str]], run: Run, report: Callable[[int], None]
) -> None:
    command, processes = PYTHON_WORKER, available_cores()
    if any("images" in outputs for outputs in tasks.values()):
        command = rendering_worker(folder.settings.image.renderer, run.blender)
        processes = min(processes, _MOST_RENDERERS)
    common = {"settings": folder.settings.to_dict(), "seed": folder.seed, "gpu": run.gpu}

    def make(worker: Worker, index: int, staged: Path) -> None:
        sample = sample_folder(folder.path, index).absolute()
        given = (
            asdict(folder.table[index // folder.settings.camera.views]) if folder.table else None
        )
        task = {"index": index, "outputs": tasks[index], "given": given}
        paths = {"staged": str(staged), "existing": str(sample)}
        worker.do("sample", f"sample {index}", common | task | paths)
        commit(sample, staged)

    run_batch(folder.path, list(tasks), make, command, run.workers or processes, report)
