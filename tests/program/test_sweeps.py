import csv
import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from lab import LEAVES, PANUM, panum, panum_json, sql, until, write

SWEEP = """
experiments = ["leaves.toml", "stereoacuity"]
set = ["checks=[]"]
repeats = 2
[[model]]
name = "v1"
normalisation = ["both", "cross"]
horizontal_gain_per_s = { from = 2, to = 4, step = 2 }
"""
ROWS = "SELECT * FROM results ORDER BY session, seq"


def plan(folder, shards):
    write("leaves.toml", LEAVES)
    panum("sweep", "plan", write("sweep.toml", SWEEP), "--out", folder, "--shards", shards)
    return folder


def finish(folder):
    panum("sweep", "run", folder)
    panum("sweep", "merge", folder)
    return sql(f"{folder}/results.db", ROWS), Path(folder, "results.csv").read_text()


def test_the_result_is_the_same_for_any_number_of_shards_even_killed_or_run_twice():
    whole = finish(plan("one", 1))
    assert len({row[0] for row in whole[0]}) == 16
    plan("five", 5)
    os.remove("leaves.toml")
    victim = subprocess.Popen([PANUM, "sweep", "run", "five", "--shard", "2"])
    until(lambda: list(Path("five").glob("shards/*.part/*")))
    victim.kill()
    victim.wait()
    twins = [subprocess.Popen([PANUM, "sweep", "run", "five", "--shard", "3"]) for _ in range(2)]
    assert [twin.wait() for twin in twins] == [0, 0]
    assert panum_json("sweep", "status", "five")["missing"] == [0, 1, 2, 4]
    assert "shards 0-2,4" in panum("sweep", "merge", "five", status=2)
    assert finish("five") == whole == finish("five")


def test_a_yoked_sweep_plots_fit_against_a_parameter():
    panum(
        "simulate",
        "convergence-distance",
        "--model",
        "bayes-distance:sigma_half_deg=1",
        "--db",
        "stand-in.db",
    )
    write(
        "s.toml", 'yoke = "stand-in.db"\n[[model]]\nname = "bayes-distance"\nsigma_half_deg = [0.5, 1, 2]\n'
    )
    panum("sweep", "plan", "s.toml", "--out", "out", "--shards", 3)
    rows = list(csv.DictReader(finish("out")[1].splitlines()))
    assert max(rows, key=lambda row: float(row["value"]))["sigma_half_deg"] == "1"
    assert "<svg" in Path("out/results.html").read_text()
    write("bad.toml", Path("s.toml").read_text().replace("sigma_half_deg", "sigma_deg"))
    assert "bad.toml:4: unknown key" in panum("sweep", "plan", "bad.toml", "--out", "other", status=2)
    assert not Path("other").exists()


@pytest.fixture
def cluster(tmp_path):
    """A real Slurm. It has no authentication, so it lives in a network namespace of its own."""
    if (
        not shutil.which("slurmctld")
        or subprocess.run(["unshare", "-n", "true"], capture_output=True).returncode
    ):
        pytest.skip("needs Slurm, and root for a network namespace")
    host, folder = socket.gethostname().split(".")[0], tmp_path / "slurm"
    settings = f"""ClusterName=test SlurmctldHost={host}(127.0.0.1) AuthType=auth/none CredType=cred/none
        SlurmUser=root ProctrackType=proctrack/linuxproc TaskPlugin=task/none
        JobAcctGatherType=jobacct_gather/none MpiDefault=none StateSaveLocation={folder}
        SlurmdSpoolDir={folder} SlurmctldPidFile={folder}/c.pid SlurmdPidFile={folder}/d.pid
        SlurmdParameters=config_overrides ReturnToService=2
        SchedulerParameters=batch_sched_delay=0,sched_interval=1"""
    nodes = (
        f"NodeName={host} NodeAddr=127.0.0.1 CPUs=1\nPartitionName=main Nodes=ALL Default=YES State=DOWN\n"
    )
    env = os.environ | {
        "SLURM_CONF": str(write(folder / "slurm.conf", "\n".join(settings.split()) + "\n" + nodes))
    }
    # With only a loopback device, every address look-up fails.
    script = """ip link set lo up; ip link add v0 type veth peer name v1; ip addr add 192.0.2.1/24 dev v0
        trap 'kill $c $d; wait' TERM; slurmctld -D & c=$!; slurmd -D & d=$!; echo up; wait"""
    with open(folder / "log", "w") as log:
        daemons = subprocess.Popen(
            ["unshare", "-n", "sh", "-c", script], env=env, stdout=subprocess.PIPE, stderr=log
        )
    assert daemons.stdout.readline() == b"up\n"

    def inside(*command):
        return subprocess.check_output(
            ["nsenter", "-n", "-t", str(daemons.pid), *command], env=env, text=True
        )

    try:
        until(lambda: "idle" in inside("sinfo"), 60)
        yield inside
    finally:
        daemons.terminate()
        daemons.wait()


def test_slurm_runs_a_sweep_and_only_a_cancelled_task_is_submitted_again(cluster):
    folder = plan("it's a sweep", 3)

    def status(*options):
        return json.loads(cluster(PANUM, "sweep", "status", folder, "--json", *options))

    assert "submitted shards 0-2" in cluster(PANUM, "sweep", "run", folder, "--slurm")
    cluster("scancel", cluster("squeue", "--noheader", "--format=%F").split()[0] + "_1")
    assert status()["queued"] == [0, 2]
    assert status("--resubmit")["submitted"] == [1]
    assert status("--resubmit")["submitted"] == []
    cluster("scontrol", "update", "PartitionName=main", "State=UP")
    until(lambda: not status()["missing"], 120)
    panum("sweep", "merge", folder)
    assert sql(f"{folder}/results.db", ROWS) == finish(plan("local", 2))[0]
