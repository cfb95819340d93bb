import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from synmotor_ml.evaluate import evaluate
from synmotor_ml.tasks.runs import read_checkpoint
from synmotor_ml.train import train

FLAGS = ["experiment=iterative_seg", "points=128", "model.k=4", "batch_size=3", "max_minutes=null"]
FLAGS += ["steps_per_epoch=7", "validation_samples=1024", "precision=float32"]


def test_two_processes_share_the_draws_and_score_each_sample_once(small_set, tmp_path):
    script = Path(__file__).with_name("two_processes.py")
    command = [sys.executable, script, small_set, tmp_path, *FLAGS, "epochs=1"]
    said = subprocess.run(command, check=True, capture_output=True, text=True, timeout=240).stdout
    assert said.count("validation miou") == said.count("Training dgcnn") == 1
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert first["weights"] == second["weights"]

    drawn, scored = first["drawn"] + second["drawn"], first["validated"] + second["validated"]
    assert len({seed for _, seed in drawn}) == 42
    assert max(Counter(row for row, _ in drawn).values()) <= 3
    assert sorted(scored) == list(range(len(scored))) and len(scored) % 3 == 0
    alone = evaluate(small_set, tmp_path / "run", ["split=val", "precision=float32"])
    curves = EventAccumulator(str(tmp_path / "run" / "curves")).Reload()
    assert curves.Scalars("val/sre")[0].value == pytest.approx(alone["sre"], rel=0.02)

    train([small_set] * 3, tmp_path / "run", [*FLAGS, "epochs=2"])  # one process takes it over
    assert read_checkpoint(tmp_path / "run" / "last.ckpt")["state"]["steps"] == 14
