"""In a network with only loopback: make a set on two Ray nodes, and kill one in mid-run."""

import fcntl
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

import psutil
from ray.cluster_utils import Cluster

SET_INTERFACE_FLAGS, UP = 0x8914, 1
out, config, meshes = map(Path, sys.argv[1:])
fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))


def synmotor(*arguments):
    command = [sys.executable, "-m", "synmotor", *arguments, "--ray", cluster.address]
    return subprocess.Popen(command)


def workers_under(process):
    below, every = process.children(recursive=True), psutil.process_iter(["cmdline"], ad_value=[])
    return [p for p in every if p in below and "worker_main" in " ".join(p.info["cmdline"] or [])]


cluster, small = Cluster(), {"num_cpus": 1, "object_store_memory": 80 << 20}
cluster.add_node(include_dashboard=False, node_ip_address="127.0.0.1", **small)
second = cluster.add_node(node_ip_address="127.0.0.1", **small)
raylet = psutil.Process(second.all_processes["raylet"][0].process.pid)

run = synmotor("generate", out / "set", "--count=10", "--config", config)
while not (workers_under(raylet) and list(out.glob("set/samples/*"))):
    assert run.poll() is None, "the second node got no work"
    time.sleep(0.01)
for process in raylet, *raylet.children(recursive=True):
    process.kill()
assert not (out / "set" / "splits.csv").exists() and not workers_under(psutil.Process(run.pid))
assert run.wait() == 0
assert synmotor("views", meshes, out / "views").wait() == 0
assert not psutil.wait_procs(workers_under(psutil.Process()), 10)[1], "a worker was left behind"
