import shutil
import subprocess
import sys

import pytest
from helpers import assert_one_line, digests

from synmotor.cli import main
from synmotor.dataset import check, generate, join, make_views, read_settings
from synmotor.dataset.claims import Shard, claimed
from synmotor.errors import SynMotorError


def at_once(*commands):
    started = [subprocess.Popen([sys.executable, "-m", "synmotor", *each]) for each in commands]
    assert [process.wait() for process in started] == [0] * len(commands)


def test_shards_at_once_in_one_folder(small_set, small_config, tmp_path):
    flags = "generate", tmp_path, "--count=10", "--config", small_config, "--workers=1"
    at_once(*((*flags, f"--shard={number}/3") for number in (1, 2, 3)))
    assert digests(tmp_path) == digests(small_set)


def test_shards_in_their_own_folders(small_set, small_config, tmp_path):
    a, b, settings = tmp_path / "a", tmp_path / "b", read_settings(small_config)
    assert generate(a, 10, settings=settings, shard="0/2") == 5
    with pytest.raises(SynMotorError, match="not finished"):
        check(a)
    with pytest.raises(SynMotorError, match="no shard has samples/000001"):
        join(tmp_path / "set", [a])
    generate(tmp_path / "other", 2, seed=1, settings=settings, shard="1/2")
    with pytest.raises(SynMotorError, match="differ in their seed"):
        join(tmp_path / "set", [a, tmp_path / "other"])
    assert not (tmp_path / "set").exists()
    generate(b, 10, settings=settings, shard="1/2")
    before = digests(b)
    assert main(["join", *map(str, (tmp_path / "set", a, b))]) == 0
    assert join(a, [b]) == 10
    assert digests(tmp_path / "set") == digests(a) == digests(small_set)
    assert digests(b) == before


def test_shards_of_views_with_a_broken_mesh(mesh_folder, tmp_path):
    meshes = shutil.copytree(mesh_folder, tmp_path / "meshes")
    (meshes / "chair" / "train" / "broken.off").write_text("OFF")
    make_views(meshes, tmp_path / "whole")
    at_once(*(("views", meshes, tmp_path / "shared", f"--shard={n}/2") for n in (0, 1)))
    for number in 0, 1:
        make_views(meshes, tmp_path / str(number), shard=f"{number}/2")
    assert join(tmp_path / "joined", [tmp_path / "0", tmp_path / "1"]) == 18
    assert digests(tmp_path / "shared") == digests(tmp_path / "whole")
    assert digests(tmp_path / "joined") == digests(tmp_path / "whole")


def test_only_shards_that_do_not_overlap_share_a_folder(tmp_path):
    with claimed(tmp_path, Shard(1, 4)) as first, claimed(tmp_path, Shard(2, 4)):
        for shard in Shard(1, 4), Shard(0, 2), Shard():
            with pytest.raises(SynMotorError, match="another run"), claimed(tmp_path, shard):
                pass
        assert first.staging.is_dir()


@pytest.mark.parametrize("text", ["3", "5/4", "1/0", "-1/2", "a/b"])
def test_a_wrong_shard(tmp_path, capsys, text):
    status = main(["generate", str(tmp_path / "out"), f"--shard={text}"])
    assert_one_line(status, capsys.readouterr().err, "shard must be I/N")
    assert not (tmp_path / "out").exists()
