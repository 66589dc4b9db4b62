"""No command destroys data, or passes on what it was asked to leave out."""

import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest
from lab import DOTS, PANUM, column, panum, panum_json, restore, rig, rows_of, sets, sql, until, write

READINGS = "level,luminance\n" + "".join(f"{level},{level**2.2}\n" for level in (0, 0.25, 0.5, 0.75, 1))


def simulate(database, model="psychometric", *more):
    panum("simulate", write("e.toml", DOTS), "--model", model, "--db", database, *more)
    return database


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_no_output_replaces_an_input_or_a_database_under_any_spelling():
    simulate("d.db")
    simulate("other/d.db", "psychometric:threshold=2")
    write("readings.csv", READINGS)
    write("r_figures/calibration.csv", READINGS)
    rig(more="calibration = 'readings.csv'")
    os.symlink("e.toml", "link.html")
    os.link("e.toml", "hard.html")
    os.symlink("other", "elsewhere")
    shutil.copy("d.db", "p_left.npy")
    before = files_in(".")
    power = ["power", "e.toml", "--model", "psychometric", "--observers", 2, "--rig", "rig.toml", "--out"]
    for arguments in (
        *(
            [*power, name]
            for name in ("e.toml", "link.html", "hard.html", "new/../rig.toml", "readings.csv", "other/d.db")
        ),
        ["compare", "d.db", "--model", "psychometric", "--out", Path("d.db").resolve()],
        ["compare", "d.db", "--model", "psychometric", "--out", "d.db-wal"],
        ["rig", "calibrate", "readings.csv", "--out", "./readings.csv"],
        ["rig", "calibrate", "r_figures/calibration.csv", "--out", "r.html"],
        ["rig", "levels", "rig.toml", "--out", "rig.toml"],
        ["train", "v1", "--out", "d.db"],
        ["preview", "e.toml", "--out", "p"],
        ["arena", "--video", "d.db", "--weights", "missing"],
        ["export", "d.db", "--format", "sqlite", "--out", "elsewhere"],
        ["export", "d.db", "--format", "sqlite", "--out", "other/.."],
    ):
        panum(*arguments, "--overwrite", status=2)
        assert files_in(".") == before, arguments


def test_a_backup_is_replaced_by_a_later_one():
    panum("export", simulate("d.db"), "--format", "sqlite", "--out", "backup")
    panum("export", simulate("d.db", "v1"), "--format", "sqlite", "--out", "backup", "--overwrite")
    assert column("backup/d.db", "SELECT count(*) FROM results") == [24]


@pytest.mark.parametrize("damage", ["page", "row", "cut"])
def test_a_damaged_database_is_refused_before_trial_one_and_named(damage):
    data = bytearray(Path(simulate("bad.db", "psychometric", *sets("repeats=30"))).read_bytes())
    at = data.index(b'{"background"', len(data) // 2)
    if damage == "page":
        data[at // 4096 * 4096 : at // 4096 * 4096 + 4096] = bytes(4096)
    elif damage == "row":
        data[at : at + 5] = b"?????"
    else:
        del data[at:]
    Path("bad.db").write_bytes(data)
    simulate("good.db")
    for arguments in (
        ["run", "e.toml", "--rig", rig(), "--participant", "P1", "--ipd-mm", 63, "--db", "bad.db"],
        ["resume", "bad.db"],
        ["simulate", "e.toml", "--model", "v1", "--db", "bad.db"],
        ["merge", "bad.db", "--db", "good.db"],
        ["merge", "good.db", "--db", "bad.db"],
        ["export", "bad.db", "--format", "sqlite", "--out", "copy"],
    ):
        message = panum(*arguments, status=2)
        assert "bad.db is damaged" in message and "good.db" not in message
    assert Path("bad.db").read_bytes() == data


def study_with_one_who_withdraws():
    """Made-up rows. Everything that is hers alone has 7654321 or Zelda in it."""
    rows = [
        f"{who},{level},{i % 2},{who}@example.org"
        for who in ("Ann", "Zelda")
        for i, level in enumerate([1, 2, 2, 1])
    ]
    write("t.csv", "who,level,hit,contact\n" + "\n".join(rows) + "\nZelda,7654321,1,Zelda@example.org\n")
    panum("import", "t.csv", "--db", "d.db", "--correct", "hit", "--keep", "who")  # as one person, by mistake
    panum(
        "import",
        "t.csv",
        "--db",
        "d.db",
        "--participant",
        "who",
        "--correct",
        "hit",
        "--x",
        "level",
        "--guess",
        0.5,
    )
    panum("simulate", "--yoke", "d.db", "--model", "psychometric", "--db", "d.db")
    with sqlite3.connect("d.db") as database:
        note = "'note', 'Zelda is waiting outside' FROM session WHERE observer = 'Ann'"
        database.execute(f"INSERT INTO event SELECT id, 9, 1, NULL, 0, {note}")
    database.close()
    write("own.csv", "Zelda_only,hit\n7654321,1\n2,0\n")
    panum("import", "own.csv", "--db", "d.db", "--id", "Zelda", "--correct", "hit")
    return column("d.db", "SELECT id FROM session WHERE observer = 'Zelda'")


@pytest.mark.parametrize("earlier", ["csv", "jsonl", "bids", None])
@pytest.mark.parametrize("kind", ["csv", "jsonl", "bids", "sqlite"])
def test_an_export_leaves_no_trace_of_someone_who_withdraws(kind, earlier):
    traces = [
        b"zelda",
        b"7654321",
        b"example.org",
        *(name.encode() for name in study_with_one_who_withdraws()),
    ]
    write("out/my-notes.txt", "kept")
    panum("export", "d.db", "--out", "out", "--format", earlier or kind)
    panum("export", "d.db", "--out", "out", "--format", kind, "--exclude", "zelda", "--overwrite")
    written = b"".join(files_in("out").values())
    assert b"Ann" in written and not [trace for trace in traces if trace in written.lower()]
    assert Path("out/my-notes.txt").exists() and not list(Path("out").glob("sub-00[345]"))


def test_a_mistyped_exclusion_or_a_copy_that_still_holds_the_person_is_refused():
    study_with_one_who_withdraws()
    assert 'did you mean "Zelda"' in panum("export", "d.db", "--out", "out", "--exclude", "Zeld", status=2)
    panum("export", "d.db", "--out", "out", "--format", "sqlite")
    assert "out/d.db holds" in panum("export", "d.db", "--out", "out", "--exclude", "Zelda", status=2)
    assert [row["observer"] for row in panum_json("fit", "d.db", "--exclude", "Zelda")["observers"]] == [
        "Ann",
        "psychometric",
    ]


def test_a_format_1_import_is_excluded_from_the_table_that_it_shared():
    panum(
        "export",
        restore("format-1/lab.sql", "d.db"),
        "--format",
        "sqlite",
        "--out",
        "out",
        "--exclude",
        "made-up-2",
    )
    assert b"made-up-2" not in Path("out/d.db").read_bytes()
    columns = ", ".join(row[1] for row in sql("d.db", "PRAGMA table_info(results)"))
    kept = f"SELECT {columns} FROM results WHERE observer != 'made-up-2' ORDER BY session, seq"
    assert sql("out/d.db", kept) == sql("d.db", kept) and sql("out/d.db", "SELECT * FROM gaze") == sql(
        "d.db", "SELECT * FROM gaze"
    )


def test_an_export_does_not_renumber_subjects_who_have_other_files():
    study_with_one_who_withdraws()
    panum("export", "d.db", "--out", "out", "--format", "bids")
    write("out/sub-002/eeg/recording.edf", "precious")
    before = files_in("out")
    assert "recording.edf" in panum(
        "export", "d.db", "--out", "out", "--format", "bids", "--exclude", "Ann", "--overwrite", status=2
    )
    assert files_in("out") == before


def test_the_next_export_clears_what_a_killed_one_left():
    simulate("d.db", "psychometric", *sets("repeats=5000"))
    victim = subprocess.Popen([PANUM, "export", "d.db", "--out", "out"])
    until(lambda: list(Path().glob("out/*.part/*/trials.csv")))
    victim.kill()
    victim.wait()
    assert list(Path("out").glob("*.part"))
    panum("export", "d.db", "--out", "out")
    assert not list(Path("out").glob("*.part")) and len(rows_of("out/trials.csv")) == 30_000


def test_a_session_can_be_closed_unfinished_and_another_begun(desktop):
    rig()
    screen = desktop()
    sitting = screen.run(write("e.toml", DOTS), *sets("repeats=50"))
    sitting.answer("Up", until_output="trial 2 of")
    sitting.finish("Escape", status=1)
    [usable] = column("p.db", "SELECT count(*) FROM results WHERE status = 'ok'")
    assert "panum close" in screen.run("e.toml", ready=None).finish(status=2)
    assert "closed" in panum("close", "p.db") and "closed" in panum("list", "p.db")
    assert "nothing is left" in panum("resume", "p.db")
    screen.run("e.toml").finish("Up")
    assert [(row["trials"], row["finished"]) for row in panum_json("list", "p.db")["sessions"]] == [
        (usable, False),
        (12, True),
    ]


def test_a_shard_that_is_empty_cut_or_anothers_is_run_again():
    write("e.toml", DOTS)
    write("s.toml", "experiments = ['e.toml']\n[[model]]\nname = 'psychometric'")
    for folder, shards in (("s", 5), ("other", 6)):
        panum("sweep", "plan", "s.toml", "--out", folder, "--shards", shards)
        panum("sweep", "run", folder)
    Path("s/shards/0.db").write_bytes(b"")
    Path("s/shards/1.db").write_bytes(Path("s/shards/1.db").read_bytes()[:9000])
    shutil.copy("s/shards/4.db", "s/shards/2.db")
    shutil.copy("other/shards/3.db", "s/shards/3.db")
    assert panum_json("sweep", "status", "s")["missing"] == [0, 1, 2, 3]
    assert "shards 0-3" in panum("sweep", "merge", "s", status=2)
    panum("sweep", "run", "s")
    panum("sweep", "merge", "s")
    assert column("s/results.db", "SELECT seq FROM results ORDER BY 1") == list(range(1, 13))
