import csv
import json
import os
import random
import runpy
import shutil
import sqlite3
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from lab import (
    DOTS,
    LEAVES,
    column,
    panum,
    panum_json,
    preview,
    reference_data,
    restore,
    rows_of,
    sets,
    sql,
    write,
)

NASTY = ["=1+1", "<script>alert(1)</script>", '\'; `touch ran` "%s" &amp; @x', "007", "../up"]
TABLES = [
    "asset",
    "session",
    "session_asset",
    "sitting",
    "trial",
    "attempt",
    "outcome",
    "amendment",
    "frame",
    "gaze",
    "event",
]


def contents(database):
    return [sorted(sql(database, f"SELECT * FROM {table}"), key=repr) for table in TABLES]


@pytest.fixture
def awkward():
    """Made-up trials whose IDs and labels would each break something that took them for code."""
    chance = np.random.default_rng(1)
    with open("made_up.csv", "w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["Who", "Level", "label", "hit", "rt"])
        for who in NASTY:
            for i in range(60):
                level = i % 5 - 2.5
                table.writerow([who, level, NASTY[i % 3], int(chance.random() < 0.8 + 0.08 * level), 0.5])
    panum(
        *[
            "import",
            "made_up.csv",
            "--db",
            "a.db",
            "--participant",
            "who",
            "--correct",
            "hit",
            "--rt",
            "rt",
            "--x",
            "level",
            "--by",
            "label",
            "--guess",
            0.5,
        ]
    )
    return "a.db"


def test_an_export_has_a_row_for_each_attempt_and_fixed_columns():
    panum("simulate", write("leaves.toml", LEAVES), "--model", "v1", "--gaze", "--db", "m.db")
    panum("export", "m.db", "--out", "out")
    trials = rows_of("out/trials.csv")
    fixed = "session observer kind seq trial_id status response correct rt_s"
    assert list(trials[0])[:12] == f"{fixed} step_arcmin nonius_arcmin vergence_arcmin".split()
    assert [row["seq"] for row in trials] == list("1234") and {row["step_arcmin"] for row in trials} == {
        "-4",
        "4",
    }
    assert len(rows_of("out/frames.csv")) == 4 * 29 and len(rows_of("out/gaze.csv")) == 4 * 30
    for table in ("trials", "sessions", "sittings", "frames", "gaze", "events"):
        described = [row["column"] for row in rows_of("out/dictionary.csv") if row["table"] == table]
        assert list(rows_of(f"out/{table}.csv")[0]) == described
    before = Path("out/trials.csv").stat().st_mtime_ns
    assert "already exists" in panum("export", "m.db", "--out", "out", status=2)
    assert Path("out/trials.csv").stat().st_mtime_ns == before
    assert "itself" in panum("export", "m.db", "--format", "sqlite", "--out", ".", "--overwrite", status=2)
    panum("export", "m.db", "--out", "out", "--format", "jsonl", "--overwrite")
    first = json.loads(Path("out/trials.jsonl").read_text().splitlines()[0])
    assert (
        first["seq"] == 1
        and first["rt_s"] is None
        and first["vergence_arcmin"] == float(trials[0]["vergence_arcmin"])
    )


@pytest.mark.parametrize("style", [[], ["--separator", ";", "--decimal", ","], ["--separator", "tab"]])
def test_exports_load_in_pandas_and_r_with_text_as_text_and_numbers_as_numbers(awkward, style):
    panum("export", awkward, "--out", "out", *style)
    cells = rows_of("out/trials.csv", delimiter={"tab": "\t", ";": ";", ",": ","}[style[1] if style else ","])
    assert not any(
        row[name].startswith(("=", "@", "+", "-")) for row in cells for name in ("observer", "label")
    )
    assert cells[0]["level"] in ("-2.5", "-2,5")
    load = runpy.run_path("out/load.py")["load"]
    trials = load("trials", Path("out"))
    assert (
        set(trials["observer"]) == set(NASTY)
        and trials["level"].min() == -2.5
        and trials["correct"].dtype == "Int64"
    )
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    script = """source("out/load.R"); t <- load_panum("trials", "out")
        writeLines(c(unique(t$observer), min(t$level) * 2))"""
    assert subprocess.check_output(["Rscript", "-e", script], text=True).splitlines() == [
        *sorted(NASTY),
        "-5",
    ]


def test_a_bids_export_passes_the_validator(awkward):
    panum("simulate", write("leaves.toml", LEAVES), "--model", "v1", "--db", awkward)
    panum("export", awkward, "--format", "bids", "--out", "bids")
    assert [row["kind"] for row in rows_of("bids/participants.tsv", delimiter="\t")] == ["human"] * 5 + [
        "model"
    ]
    if not shutil.which("bids-validator"):
        pytest.skip("bids-validator is not installed")
    done = subprocess.run(["bids-validator", "bids", "--json"], capture_output=True, text=True)
    assert done.returncode == 0 and json.loads(done.stdout)["issues"]["errors"] == [], (
        done.stdout + done.stderr
    )


class Tags(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.names, self.links, self.text = set(), [], ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, name, attributes):
        self.names.add(name)
        self.links += [value for key, value in attributes if key.endswith(("href", "src"))]

    def handle_data(self, text):
        self.text += text


def test_a_report_is_one_offline_file_in_which_users_text_stays_text(awkward):
    result = panum_json("compare", awkward, "--model", "psychometric:threshold=-1,width=6", "--out", "r.html")
    page = Tags("r.html")
    assert "svg" in page.names and "script" not in page.names and not Path("ran").exists()
    assert all(name in page.text for name in NASTY)
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert result["participants"] == 5 and result["ceilings"][0]["name"] == "the other participants"
    assert {path.suffix for path in Path("r_figures").iterdir()} == {".svg", ".pdf", ".csv"}
    write("sighted.sh", f"read hello; echo {PIXELS}; cat >/dev/null")
    assert "needs pixels" in panum(
        "compare", awkward, "--model", "external:command=sh sighted.sh", "--out", "r.html", status=2
    )
    assert "already exists" in panum(
        "compare", awkward, "--model", "psychometric", "--out", "made_up.csv", status=2
    )


PIXELS = """'{"protocol": 1, "images": true, "tasks": ["choice"]}'"""


def test_merging_is_harmless_to_repeat_and_refuses_a_clash(awkward):
    for name in ("b.db", "twin.db"):
        panum("simulate", write("dots.toml", DOTS), "--model", "psychometric", "--db", name)
    panum("merge", awkward, "b.db", "--db", "all.db")
    merged = contents("all.db")
    assert column("all.db", "SELECT count(*) FROM results") == [312]
    assert "added 0 rows" in panum("merge", "b.db", "twin.db", awkward, "all.db", "--db", "all.db")
    with sqlite3.connect("twin.db") as edited:
        edited.execute("UPDATE outcome SET response = 'other' WHERE seq = 3")
    edited.close()
    panum("simulate", "dots.toml", "--model", "v1", "--db", "c.db")
    assert "Nothing was merged" in panum("merge", "c.db", "twin.db", "--db", "all.db", status=2)
    assert contents("all.db") == merged
    panum("merge", "b.db", "twin.db", "--db", "new.db", status=2)
    assert not list(Path().glob("new.db*"))


def test_other_files_and_newer_ones_are_refused_untouched():
    panum("simulate", write("dots.toml", DOTS), "--model", "psychometric", "--db", "newer.db")
    for name, change in (("newer.db", "PRAGMA user_version = 99"), ("foreign.db", "CREATE TABLE t(x)")):
        connection = sqlite3.connect(name)
        connection.execute(change)
        connection.close()
    for name, words in (
        ("newer.db", "newer Panum"),
        ("foreign.db", "not a Panum"),
        ("dots.toml", "not a Panum"),
    ):
        before = Path(name).read_bytes()
        assert words in panum("simulate", "dots.toml", "--model", "v1", "--db", name, status=2)
        assert words in panum("export", name, "--out", "out", status=2)
        assert Path(name).read_bytes() == before
    assert not Path("out").exists()


def test_the_file_alone_redraws_a_trial_with_the_users_own_pictures():
    panum("preview", write("dots.toml", DOTS), "--out", "study/own", "--rig", "reference")
    write("study/rows.csv", "Side;Picture\n-1;own_left.png\n1;own_right.png\n")
    experiment = write("study/e.toml", "conditions = 'rows.csv'\n" + DOTS)
    design = sets("factors={}", "phase.dots.layer=[{type='image', file='= picture', width_deg=10}]")
    before = preview(experiment, *design, "--trial", 3)
    panum("simulate", experiment, *design, "--model", "psychometric", "--db", "s.db")
    shutil.rmtree("study")
    assert np.array_equal(preview("s.db", "--trial", 3), before) and before[0].std() > 0
    panum("simulate", "--yoke", "s.db", "--model", "v1", "--db", "y.db")
    assert np.array_equal(preview("y.db", "--trial", 3), before)


def test_a_file_of_format_1_opens_whole_redraws_and_resumes(desktop):
    restore("format-1.sql", "p.db")
    panum("export", "p.db", "--out", "out")
    assert [row["status"] for row in rows_of("out/trials.csv")] == ["practice", "ok", "ok", "interrupted"]
    assert preview("p.db", "--trial", 2)[0].astype(float).std() == pytest.approx(
        0.003610149290669205, abs=1e-12
    )
    desktop().resume().finish("space", "Left")
    assert column("p.db", "SELECT count(*) FROM results WHERE status = 'ok'") == [4]


def test_a_table_is_fitted_however_it_was_saved_or_refused_with_the_reason():
    counts = [(0.5, 21), (1, 24), (1.5, 31), (2, 37), (2.5, 40)]
    write("clean.csv", "x,k,n\n" + "".join(f"{x},{k},40\n" for x, k in counts))
    write(
        "messy.csv",
        "\ufeffPilot\r\n\r\nX ; K;N\r\n" + "".join(f"{x};{k};40\r\n".replace(".", ",") for x, k in counts),
    )
    fit = [
        "fit",
        "--x",
        "x",
        "--successes",
        "k",
        "--trials",
        "n",
        "--sigmoid",
        "logistic",
        "--guess",
        0.5,
        "--table",
    ]
    result = panum_json(*fit, "clean.csv")
    assert result == panum_json(*fit, "messy.csv")
    assert result["threshold_ci95"][0] < 1.3 < result["threshold"] < 1.6 < result["threshold_ci95"][1]
    assert "every trial was a success" in panum(*fit, write("t.csv", "x,k,n\n1,9,9\n2,9,9\n"), status=2)
    assert 'row 3, column "k"' in panum(*fit, write("t.csv", "x,k,n\n1,5,9\n2,10,9\n"), status=2)


def test_a_table_saved_again_or_grown_repeats_nobody_and_stray_text_is_refused():
    def load(text, **options):
        mapping = ["--participant", "who", "--correct", "hit", "--x", "x"]
        return panum("import", write("t.csv", text), "--db", "t.db", *mapping, **options)

    load("who,x,hit\nA,0.5,1\nA,1.5,0\n")
    load("Results\r\n\r\nHit;Who;X\r\n1;A;0,50\r\n0;A;1,5\r\n1;B;0,5\r\n")
    assert "row 3" in load("who,x,hit\nC,0.5,1\nC,about 1.5,0\n", status=2)
    assert "row 3" in load("who,x,hit\nC,0.5,1\nchecked on Monday\n", status=2)
    assert column("t.db", "SELECT observer FROM results ORDER BY 1") == ["A", "A", "B"]


def test_published_depth_judgements_are_imported_fitted_and_compared():
    table = reference_data("human/konrad2016_depth_judgement.csv")
    mapping = [
        "--participant",
        "user",
        "--correct",
        "correct",
        "--rt",
        "rt_s",
        "--x",
        "target_relative_distance",
        "--by",
        "display_mode",
        "--guess",
        0.5,
    ]
    assert "imported 4180 trials in 12 sessions" in panum("import", table, "--db", "k.db", *mapping)
    assert "12 sessions there already" in panum("import", table, "--db", "k.db", *mapping)
    assert column("k.db", "SELECT sum(correct) FROM results") == [
        sum(int(row["correct"]) for row in rows_of(table))
    ]
    assert len(panum_json("fit", "k.db")["observers"]) == 12
    assert panum_json("compare", "k.db", "--model", "psychometric", "--out", "k.html")["participants"] == 12
    assert not os.path.exists("v.html") and "v1" in panum(
        "compare", "k.db", "--model", "v1", "--out", "v.html", status=2
    )


@pytest.mark.parametrize("timed", [False, True])
def test_a_corrected_or_longer_table_is_refused_and_a_second_day_is_not(timed):
    def day(seed, trials):
        chance = random.Random(seed)
        return [
            (i % 5, int(chance.random() < 0.75), round(chance.random() * timed, 3)) for i in range(trials)
        ]

    def import_rows(rows, *mapping, status=0):
        write("t.csv", "who,x,hit,rt\n" + "".join("P1,{},{},{}\n".format(*row) for row in rows))
        mapping = ["--participant", "who", "--correct", "hit", *mapping]
        return panum("import", "t.csv", "--db", "t.db", *mapping, status=status)

    first = day(1, 200)
    import_rows(first)
    corrected = [(x, hit ^ (i % 20 == 7), rt) for i, (x, hit, rt) in enumerate(first)]
    for edited in (day(1, 260), first[:90] + first[91:], first[:15], first[30:], corrected):
        assert "would count twice" in import_rows(edited, "--x", "x", "--rt", "rt", status=2)
    for seed in range(2, 7):
        assert "in 1 session" in import_rows(day(seed, 40 * seed))
    assert column("t.db", "SELECT count(*) FROM results") == [200 + 40 * sum(range(2, 7))]


def test_a_factor_may_be_called_kind():
    write("e.toml", DOTS.replace("factors = {", 'factors = { kind = ["a"],'))
    panum("simulate", "e.toml", "--model", "psychometric:x=size", "--db", "m.db")
    panum("export", "m.db", "--out", "out")
    assert {(row["kind"], row["factor_kind"]) for row in rows_of("out/trials.csv")} == {("oracle", "a")}
