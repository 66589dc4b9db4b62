"""Stored data do not depend on the reader of experiment files."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest
from lab import DOTS, column, panum, panum_json, restore, rig, rows_of, sets, sql, write


def change(database, script):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def spoil_experiments(database):
    change(database, "UPDATE asset SET bytes = CAST('renamed_key = 1' AS BLOB) WHERE name LIKE '%.toml'")


def exported(database):
    panum("export", database, "--out", "out", "--overwrite")
    return {path.name: path.read_text() for path in Path("out").iterdir()}


@pytest.mark.parametrize(
    ("experiment", "model"),
    [
        ("stereoacuity", "psychometric"),
        ("disparity-corrugation", "psychometric"),
        ("convergence-two-intervals", "bayes-distance"),
    ],
)
def test_list_export_and_fit_never_read_the_experiment(experiment, model):
    panum("simulate", experiment, "--model", model, "--db", "d.db")

    def results():
        changed = ("--sigmoid", "logistic", "--set", "analysis.by=[]")
        return panum("list", "d.db"), exported("d.db"), panum("fit", "d.db"), panum("fit", "d.db", *changed)

    before = results()
    spoil_experiments("d.db")
    assert results() == before


def test_an_import_stores_a_design_and_no_experiment():
    table = write(
        "P7.csv", "level,hit\n" + "".join(f"{i % 4},{int(i % 4 > 1 or i % 3 == 0)}\n" for i in range(80))
    )
    panum("import", table, "--correct", "hit", "--x", "level", "--guess", 0.25, "--db", "d.db")
    assert sorted(column("d.db", "SELECT role FROM session_asset")) == ["design", "rows"]
    assert sql("d.db", "SELECT json ->> '$.plan.x', json ->> '$.plan.guess' FROM design") == [("level", 0.25)]


def test_a_file_of_format_1_gives_up_its_trials_even_if_its_experiments_can_no_longer_be_read():
    lab = restore("format-1/lab.sql", "lab.db")
    exported(lab)
    before = rows_of("out/trials.csv")
    spoil_experiments(lab)
    exported(lab)
    after = rows_of("out/trials.csv")
    filled = [
        [{name: cell for name, cell in row.items() if cell} for row in rows] for rows in (before, after)
    ]
    assert filled[0] == filled[1]
    assert len(panum_json("fit", lab)["observers"]) == len(panum_json("list", lab)["sessions"])


def as_format_1(database):
    """Takes away what format 1 lacked."""
    change(
        database,
        """DROP VIEW results; DROP VIEW design; CREATE TABLE old AS SELECT * FROM gaze; DROP VIEW gaze;
        ALTER TABLE old RENAME TO gaze; DROP TABLE sample; DROP TABLE fact; DROP TABLE attempt_role;
        DELETE FROM session_asset WHERE role = 'design'; CREATE VIEW results AS SELECT 1;
        ALTER TABLE frame DROP left_us; ALTER TABLE frame DROP right_us; ALTER TABLE frame DROP lag_us;
        ALTER TABLE frame DROP left_missed; ALTER TABLE frame DROP right_missed;
        PRAGMA user_version = 1""",
    )


def test_migration_recovers_the_role_of_a_trial_that_timed_out_and_the_facts_of_a_check(desktop):
    rig()
    design = sets(
        "checks=['alignment']", "practice=2", "catch={one_in=3, set={size=20}}", "task.timeout_ms=50"
    )
    sitting = desktop().run(write("e.toml", DOTS), *design)
    sitting.answer("space", "Up", "Return", until_output="check alignment")
    sitting.finish("space")

    def stored():
        # Format 1 held nothing about the timing of a sitting to recover.
        rows = sql("p.db", "SELECT about, n, name, value FROM fact WHERE about != 'sitting'")
        facts = [(*row[:3], json.loads(row[3])) for row in rows]
        return sql("p.db", "SELECT seq, role, fate FROM results"), facts

    before = stored()
    assert {("practice", "timeout"), ("catch", "timeout"), ("main", "timeout")} <= {
        row[1:] for row in before[0]
    }
    assert {fact[2] for fact in before[1]} == {"check", "passed", "offset_arcmin"}
    as_format_1("p.db")
    panum("simulate", "e.toml", "--set", "repeats=1", "--model", "psychometric", "--db", "p.db")
    roles, facts = stored()
    assert set(before[0]) < set(roles) and facts == before[1]
