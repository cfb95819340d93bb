"""Files of each released format. A new format gets new examples beside these."""

import shutil

import pytest
from helpers import ROOT, digests

from synmotor.dataset import Settings, check, generate
from synmotor_ml.data.layouts import read_splits
from synmotor_ml.evaluate import evaluate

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
