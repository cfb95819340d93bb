"""Kills, crashes and full disks. `KILLS=50 pytest tests/scale` stops each job that often."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
import torch
from helpers import assert_one_line, digests, run_module, unshared
from lightning.pytorch.loggers import TensorBoardLogger

from synmotor.dataset import check, generate, read_settings
from synmotor.dataset.sample import OUTPUTS, usual_bytes
from synmotor.dataset.sample_folder import lacking
from synmotor_ml.errors import InputError
from synmotor_ml.tasks.runs import load_network, read_checkpoint
from synmotor_ml.train import train

KILLS = int(os.environ.get("KILLS", 3))
TRAINING = ["model=viewnet", "model.width=8", "model.side=16", "batch_size=4", "max_minutes=null"]
TRAINING += ["steps_per_epoch=2", "final_learning_rate=1e-2"]


def stop(command, has_begun, seconds, how):
    """Ctrl+C goes to the whole group, as from a terminal; a kill only to the parent."""
    process = subprocess.Popen(
        [sys.executable, "-m", *map(str, command)],
        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True,
    )  # fmt: skip
    while not has_begun():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    time.sleep(seconds)
    children = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    said = process.communicate(timeout=60)[1].decode()
    assert "Traceback" not in said, f"{how.name} after {seconds:.3f} s:\n{said}"
    assert process.returncode != 0
    deadline = time.monotonic() + 20
    for child in children:
        with contextlib.suppress(psutil.NoSuchProcess):
            while child.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline, "a process was left behind"
                time.sleep(0.02)


def stops(longest):
    rng = random.Random(0)
    kinds = signal.SIGKILL, signal.SIGINT, signal.SIGTERM
    return [(rng.uniform(0, longest), kinds[number % 3]) for number in range(KILLS)]


def test_generation_stopped_at_random_moments(small_set, small_config, tmp_path):
    command, whole = ["synmotor", "generate", tmp_path, "--config", small_config], {}
    for seconds, how in stops(1.2):
        old = set(tmp_path.glob(".synmotor-partial/*/*"))
        has_begun = lambda old=old: set(tmp_path.glob(".synmotor-partial/*/*")) - old  # noqa: E731
        stop([*command, "--count=500", "--workers=2"], has_begun, seconds, how)
        now = digests(tmp_path / "samples")
        assert whole.items() <= now.items()
        assert not any(lacking(each, ["crops"]) for each in tmp_path.glob("samples/*"))
        whole = now
    count = max([10, *(int(each.name) + 1 for each in tmp_path.glob("samples/*"))])
    generate(tmp_path, count, settings=read_settings(small_config))
    assert digests(small_set / "samples").items() <= digests(tmp_path / "samples").items()
    assert check(tmp_path) == [] and not (tmp_path / ".synmotor-partial").exists()


def test_training_stopped_at_random_moments(view_set, tmp_path):
    run, steps = tmp_path / "run", 0
    command = ["synmotor_ml.train", f"data={view_set}", f"run={run}", *TRAINING, "epochs=9999"]
    for seconds, how in stops(0.6):
        shutil.rmtree(run / "curves", ignore_errors=True)
        stop([*command, "workers=1"], (run / "curves").exists, seconds, how)
        if steps or (run / "last.ckpt").exists():
            before, steps = steps, read_checkpoint(run / "last.ckpt")["state"]["steps"]
            assert steps >= before
    for folder in run, tmp_path / "unbroken":
        train(view_set, folder, [*TRAINING, f"epochs={steps // 2 + 1}"])
    ours, theirs = (load_network(each).state_dict() for each in (run, tmp_path / "unbroken"))
    torch.testing.assert_close(ours, theirs)


def test_ctrl_c_never_strikes_inside_the_curves_writer(view_set, tmp_path, monkeypatch):
    written, log = [], TensorBoardLogger.log_metrics

    def log_under_ctrl_c(*arguments, **options):
        signal.raise_signal(signal.SIGINT)
        written.append(log(*arguments, **options))

    monkeypatch.setattr(TensorBoardLogger, "log_metrics", log_under_ctrl_c)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(SystemExit):
        train(view_set, tmp_path, [*TRAINING, "epochs=9"])
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert len(written) == 1


def test_a_loader_says_nothing_of_a_connection_that_breaks():
    script = """
import socket, time
from multiprocessing import resource_sharer
from synmotor_ml.tasks.fitting import _quiet_when_left
_quiet_when_left(0)
with socket.socket(socket.AF_UNIX) as taker:
    taker.connect(resource_sharer.DupFd(0)._id[0])
    taker.recv(1)
time.sleep(0.3)
raise ValueError("its own")
"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert said.count("Traceback") == 1 and "ValueError: its own" in said


def test_a_crashed_worker_is_replaced(small_set, small_config, tmp_path):
    def crash(done, total):
        for child in psutil.Process().children() if done in (2, 6) else ():
            if "worker_main" in " ".join(child.cmdline()):
                child.kill()

    generate(tmp_path, 10, settings=read_settings(small_config), workers=2, progress=crash)
    assert digests(tmp_path) == digests(small_set)


def on_a_small_disk(folder, megabytes, script, *arguments):
    """`script` is for sh, and has the disk as $1."""
    folder.mkdir()
    mounted = f'mount -t tmpfs -o size={megabytes}m small "$1" && {script}'
    command = [*unshared(), "sh", "-c", mounted, sys.executable, folder, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=90)


def test_too_little_disk_is_named_before_the_work(tmp_path):
    script = '"$0" -m synmotor generate "$1/out" --count 10; status=$?; ls -A "$1"; exit $status'
    result = on_a_small_disk(tmp_path / "disk", 100, script)
    assert_one_line(result.returncode, result.stderr, "needs about 2", "105 MB free")
    assert result.stdout == ""


def test_the_foreseen_size_is_near_the_real_one(small_set, small_config):
    foreseen = usual_bytes(read_settings(small_config))
    for output in "meshes", "scenes", "crops":
        pattern = "mesh/*" if output == "meshes" else OUTPUTS[output]
        real = sum(path.stat().st_size for path in small_set.glob(f"samples/*/{pattern}")) / 10
        assert 0.8 * real < foreseen[output] < 1.05 * real


def test_a_disk_that_fills_up_during_generation(small_set, small_config, tmp_path):
    run = '"$0" -m synmotor generate "$1/out" --count 10 --config "$2"'
    fill = 'until [ -d "$1/out/samples/000001" ]; do sleep 0.01; done; cat /dev/zero > "$1/full"'
    script = (
        f'{{ ({fill}) 2>/dev/null & }} && ! {run} && rm "$1/full" && {run} && cp -r "$1/out" "$3"'
    )
    result = on_a_small_disk(tmp_path / "disk", 40, script, small_config, tmp_path / "copy")
    assert "No space left" in result.stderr and "Traceback" not in result.stderr
    assert digests(tmp_path / "copy") == digests(small_set)


def test_a_disk_that_fills_up_during_training(view_set, tmp_path):
    train(view_set, tmp_path / "run", [*TRAINING, "epochs=1"])
    run = f'"$0" -m synmotor_ml.train "data=$2" "run=$1/run" {" ".join(TRAINING)} epochs=2'
    fill = 'cat /dev/zero > "$1/full" 2>/dev/null; truncate -s -100K "$1/full"'
    script = f'cp -r "$3" "$1" && {fill} && {run}; status=$?; cp -r "$1/run" "$4"; exit $status'
    result = on_a_small_disk(
        tmp_path / "disk", 8, script, view_set, tmp_path / "run", tmp_path / "copy"
    )
    assert_one_line(result.returncode, result.stderr, "No space left")
    for name in "best.ckpt", "last.ckpt":
        assert digests(tmp_path / "copy")[name] == digests(tmp_path / "run")[name]


def test_a_huge_set_is_refused_at_once(tmp_path):
    result = run_module(
        "synmotor", "generate", tmp_path / "out", "--count=1000000", "--preset=randomized"
    )
    assert_one_line(result.returncode, result.stderr, "MB more")
    assert not (tmp_path / "out").exists()


def test_a_strangers_checkpoint_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"synmotor_ml": 1, "network": Trap()}, tmp_path / "a.ckpt")
    torch.save({"synmotor_ml": 1, "network": {"model": {"name": "os"}}}, tmp_path / "b.ckpt")
    torch.save({"synmotor_ml": 1, "network": {"model": {"name": "viewnet"}}}, tmp_path / "c.ckpt")
    for name, words in ("a", "no checkpoint"), ("b", "a model called os"), ("c", "damaged"):
        with pytest.raises(InputError, match=words):
            load_network(tmp_path / f"{name}.ckpt")
    assert not (tmp_path / "ran").exists()
