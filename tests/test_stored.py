"""Files of each released format. A new format gets new examples beside these."""

import shutil

import pytest
import torch
from helpers import ROOT, digests

from synmotor.dataset import Settings, check, generate
from synmotor_ml.config import MODELS
from synmotor_ml.data.clouds import map_cloud
from synmotor_ml.data.layouts import read_splits
from synmotor_ml.evaluate import evaluate
from synmotor_ml.tasks.runs import load_network, read_checkpoint
from synmotor_ml.train import train

STORED = ROOT / "tests" / "stored"


def test_a_data_set_of_format_1_is_whole_and_can_be_extended(tmp_path):
    data = shutil.copytree(STORED / "data-set-1", tmp_path / "data")
    assert check(data) == []
    settings = Settings.from_dict({"sensor": {"width": 112, "height": 84}})
    assert generate(data, 11, outputs=["crops"], settings=settings) == 1
    assert digests(STORED / "data-set-1" / "samples").items() < digests(data / "samples").items()
    assert sum(map(len, read_splits(data).values())) == 11


def test_a_checkpoint_and_views_of_format_1_score_as_they_did(tmp_path):
    flags = ["precision=float32", "device=cpu"]
    result = evaluate(STORED / "views-1", STORED / "viewnet-1.ckpt", flags, tmp_path)
    assert (result["top1"], result["auc"]) == (98, 1)
    assert result["direction_error"] == pytest.approx(31.39, abs=0.05)


def test_a_run_of_format_1_is_resumed(tmp_path, capsys):
    run = shutil.copytree(STORED / "run-1", tmp_path / "run")
    keys = ["model.width=8", "epochs=2", "steps_per_epoch=2", "max_minutes=null", "preset=cpu"]
    train(STORED / "data-set-1", run, keys)
    assert "Resuming at step 2" in capsys.readouterr().out
    assert read_checkpoint(run / "last.ckpt")["state"]["steps"] == 4


@pytest.mark.parametrize("model", sorted(MODELS.keys() - {"motornet", "viewnet"}))
def test_a_network_of_format_1_gets_all_its_weights(model):
    """These are untrained. To be small, their tensors are views of a few thousand numbers."""
    network = load_network(path := STORED / "networks-1" / f"{model}.ckpt")
    torch.testing.assert_close(network.state_dict(), read_checkpoint(path)["weights"])
    if model == "dgcnn":
        values = network.predict(map_cloud(STORED / "data-set-1/samples/000000/crop.ply")).values
        assert values[:4] == pytest.approx([-0.033775, -0.034571, -0.007517, -0.013016], abs=2e-4)
