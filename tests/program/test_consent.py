"""Nothing that arrives in a file runs until this user agrees to it."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from lab import DOTS, PANUM, ROOT, column, panum, rig, sets, write

# It leaves a mark in the folder where it runs, and then always answers "near".
MODEL = """touch ran; read needs; echo '{"protocol": 1, "tasks": ["choice"]}'
while read call; do case $call in
  *'"step"'*) echo '{"velocity": [0, 0]}';;
  *'"respond"'*) echo '{"answer": "near"}';; esac; done"""
COMMAND = "sh model.sh"


@pytest.fixture(autouse=True)
def model(in_a_folder_of_its_own):
    write("model.sh", MODEL)


def at_a_terminal(reply, *arguments):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, reply.encode() + b"\n")
    done = subprocess.run(
        [PANUM, *map(str, arguments)], stdin=terminal, capture_output=True, text=True, timeout=100
    )
    os.close(keyboard)
    os.close(terminal)
    return done


def become_a_colleague(monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("colleague").resolve()))
    Path("ran").unlink(missing_ok=True)


def test_a_command_in_an_experiment_or_a_database_is_shown_and_not_run():
    write(
        "e.toml",
        DOTS
        + f"[analysis]\nmodels = ['external:command={COMMAND}']\n[models.external]\ncommand = '{COMMAND}'",
    )
    panum("simulate", "e.toml", "--model", "psychometric", "--db", "d.db")
    for arguments in (
        ["compare", "d.db", "--out", "r.html"],
        ["compare", "d.db", "--model", "external:timeout_s=5", "--out", "r.html"],
        ["power", "e.toml"],
        ["simulate", "e.toml", "--model", "external", "--db", "d.db"],
        ["simulate", "--yoke", "d.db", "--model", "external", "--db", "y.db"],
    ):
        assert f"panum allow '{COMMAND}'" in panum(*arguments, status=2, input="y\n")
    for arguments in (
        ["list"],
        ["fit"],
        ["export", "--out", "out"],
        ["merge", "--db", "m.db"],
        ["preview", "--out", "p"],
    ):
        panum(arguments[0], "d.db", *arguments[1:])
    refused = at_a_terminal("", "compare", "d.db", "--out", "r.html")
    assert refused.returncode == 2 and COMMAND in refused.stderr and not Path("ran").exists()

    assert at_a_terminal("yes", "compare", "d.db", "--out", "r.html").returncode == 0 and Path("ran").exists()
    panum("compare", "d.db", "--out", "r.html")
    # In another folder the same words are another program.
    write("other/model.sh", MODEL)
    panum("compare", "../d.db", "--out", "r.html", cwd="other", status=2)
    assert not Path("other/ran").exists()


def test_a_typed_command_runs_and_vouches_for_no_other():
    write("e.toml", DOTS)
    panum("simulate", "e.toml", "--model", f"external:command={COMMAND},timeout_s=9", "--db", "d.db")
    panum(
        "simulate",
        "e.toml",
        "--model",
        "external",
        *sets(f'models.external.command="{COMMAND}"'),
        "--db",
        "d.db",
    )
    assert column("d.db", "SELECT count(*) FROM results") == [24]
    write("e.toml", DOTS + "[models.external]\ncommand = 'sh'")
    models = ["--model", f"external:command={COMMAND}", "--model", "external"]
    assert "panum allow 'sh'" in panum("simulate", "e.toml", *models, "--db", "d.db", status=2)


def test_a_command_cannot_hide_behind_control_characters():
    write("e.toml", DOTS + '[models.external]\ncommand = "sh model.sh \\r\\u001b[Kls"')
    assert r"sh model.sh \x0d\x1b[Kls" in panum(
        "simulate", "e.toml", "--model", "external", "--db", "d.db", status=2
    )


def test_a_sweep_is_merged_without_its_command_and_run_only_by_agreement(monkeypatch):
    write("e.toml", DOTS)
    write("s.toml", f"experiments = ['e.toml']\n[[model]]\nname = 'external'\ncommand = '{COMMAND}'")
    panum("sweep", "plan", "s.toml", "--out", "s", "--shards", 2, status=2)
    assert not Path("ran").exists()
    panum("allow", COMMAND)
    panum("sweep", "plan", "s.toml", "--out", "s", "--shards", 2)
    panum("sweep", "plan", "s.toml", "--out", "unrun", "--shards", 2)
    panum("sweep", "run", "s")

    become_a_colleague(monkeypatch)
    for step in ("status", "run", "merge"):
        panum("sweep", step, "s")
    assert column("s/results.db", "SELECT count(*) FROM results") == [12]
    assert COMMAND in panum("sweep", "run", "unrun", status=2)
    assert COMMAND in panum("sweep", "run", "unrun", "--slurm", status=2)
    assert not Path("ran").exists()


def test_slurm_gets_a_folders_script_only_if_it_is_panums_own_or_agreed(monkeypatch):
    Path(write("bin/sbatch", "#!/bin/sh\ncat > submitted-script")).chmod(0o755)
    Path(write("bin/squeue", '#!/bin/sh\necho "$@" > squeue-options')).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}:{os.environ['PATH']}")
    write(
        "s.toml", "experiments = ['stereoacuity']\nslurm.time = '0:05:00'\n[[model]]\nname = 'psychometric'"
    )
    panum("sweep", "plan", "s.toml", "--out", "s", "--shards", 2)
    script = Path("s/sweep.sbatch").read_text()
    panum("sweep", "run", "s", "--slurm")
    assert Path("submitted-script").read_text() == script

    edited = script.replace("exec ", "module load python\nexec ")
    write("s/sweep.sbatch", edited)
    assert "module load python" in panum("sweep", "status", "s", "--resubmit", status=2)
    assert Path("submitted-script").read_text() == script and "--all" in Path("squeue-options").read_text()
    assert at_a_terminal("y", "sweep", "run", "s", "--slurm").returncode == 0
    assert Path("submitted-script").read_text() == edited


def test_ones_own_tracker_resumes_from_any_folder_and_a_colleagues_does_not_start(desktop, monkeypatch):
    write("bridge.sh", f"touch ran; exec {sys.executable} {ROOT}/tests/program/synthetic_tracker.py")
    rig(more="[tracker]\ncommand = 'sh bridge.sh'")
    screen = desktop()
    assert "sh bridge.sh" in screen.run(write("e.toml", DOTS), ready=None).finish(status=2)
    assert not Path("ran").exists() and not Path("p.db").exists()
    panum("allow", "sh bridge.sh")
    sitting = screen.run("e.toml")
    sitting.answer("Up", until_output="trial 1 of")
    sitting.finish("Escape", status=1)

    write("elsewhere/bridge.sh", "touch ran")
    screen.resume("../p.db", cwd="elsewhere").finish("Escape", status=1)
    assert not Path("elsewhere/ran").exists()
    become_a_colleague(monkeypatch)
    assert "sh bridge.sh" in panum("resume", "p.db", status=2)
    assert not Path("ran").exists()
