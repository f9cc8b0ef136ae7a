import os
import signal
import threading
import time

import pytest
from distributed import Client, LocalCluster

import twinstep

PARAMS = {"program": ["interlocked.st", "timed.st"], "speed": "uniform(0.4, 0.8)"}


@pytest.fixture
def expected(cell, cli):
    flags = ["--param", "program=interlocked.st,timed.st", "--param", f"speed={PARAMS['speed']}"]
    return cli("sweep", cell, *flags, "--draws", 100, "--stat", "max(crash_impulse)").stdout.encode()


def test_threads_give_the_bytes_that_the_command_line_does(cell, expected):
    results = twinstep.sweep(cell, PARAMS, draws=100, stats=["max(crash_impulse)"])
    assert results.csv == expected
    worst = results.to_pandas().groupby("program")["stat: max(crash_impulse)"].max()
    assert worst["interlocked.st"] == 0 < worst["timed.st"]


def test_a_cluster_that_loses_a_worker_midway_gives_them_too(cell, expected):
    done_at_kill = []

    def kill_a_worker(scheduler, pid):
        while (
            done := sum(prefix.state_counts["memory"] for prefix in list(scheduler.task_prefixes.values()))
        ) < 10:
            time.sleep(0.001)
        os.kill(pid, signal.SIGKILL)
        done_at_kill.append(done)

    settings = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 2, "threads_per_worker": 1}
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        pid = min(client.run(os.getpid).values())
        threading.Thread(target=kill_a_worker, args=(cluster.scheduler, pid), daemon=True).start()
        results = twinstep.sweep(cell, PARAMS, draws=100, stats=["max(crash_impulse)"], client=client)
    assert done_at_kill and done_at_kill[0] < 200
    assert results.csv == expected
