import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from helpers import assert_one_line, digests, run_module, unshared

pytest.importorskip("ray")


def test_two_nodes_of_which_one_dies(small_set, small_config, mesh_folder, view_set, tmp_path):
    script = Path(__file__).with_name("two_nodes.py")
    command = [*unshared("--net"), sys.executable, script, tmp_path, small_config, mesh_folder]
    with tempfile.TemporaryDirectory() as short:  # a socket's path may have 107 bytes
        quiet = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": short, "HOME": short}
        quiet |= {"RAY_health_check_period_ms": "500", "RAY_health_check_initial_delay_ms": "0"}
        subprocess.run(command, env=os.environ | quiet, check=True, timeout=240)
    assert digests(tmp_path / "set") == digests(small_set)
    assert digests(tmp_path / "views") == digests(view_set)


def test_an_address_without_a_cluster(tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*unanswered.getsockname())
        result = run_module("synmotor", "generate", tmp_path / "out", "--count=1", "--ray", address)
    assert_one_line(result.returncode, result.stderr, f"no Ray cluster answers at {address}")
    assert not (tmp_path / "out").exists()
