"""What the first release stored opens with the same values, and goes on with the same trials."""

import json
import re
import shutil
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
from lab import LEAVES, ROOT, column, nearly, panum, panum_json, preview, restore, rows_of, sql, write
from scipy.stats import beta

FIXTURES = ROOT / "tests/fixtures/format-1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())
ADDED_COLUMNS = {"trials.csv": ",visit,experiment,ipd_mm"}
KEYS = ("space", "Left", "5", "Return")


@pytest.fixture
def lab():
    return restore("format-1/lab.sql", "lab.db")


def take_intervals_of_proportions(fitted):
    fits = [fit for observer in fitted["observers"] for fit in observer["fits"]]
    names = [(fit, name) for fit in fits for name in fit if re.fullmatch("proportion.*_ci95", name)]
    return np.array([[fit[name.removesuffix("_ci95")], *fit.pop(name)] for fit, name in names])


def allow_for_mended_fits(fit, earlier, is_adaptive):
    """Checks what the changelog says is different, and takes that out of both."""
    for name in [name for name in earlier if name.endswith("_ci95")]:
        low, high = earlier.pop(name)
        if low == high and name not in fit:
            continue  # of one trial
        assert fit.pop(name) == pytest.approx([low, high], abs=(0.15 if is_adaptive else 0.02) * (high - low))
        if is_adaptive:
            assert low < fit.pop(name.removesuffix("_ci95")) < high
            for values in (fit, earlier):
                for gone in (name.removesuffix("_ci95"), "deviance", "deviance_p"):
                    values.pop(gone, None)


def assert_same_fits(database):
    # One note has since gained a second cure.
    cure = "two targets with fixate = true, or their columns as "
    now, then = json.loads(panum("fit", database, "--json").replace(cure, "")), deepcopy(EXPECTED["fit"])
    exact, drawn = take_intervals_of_proportions(now), take_intervals_of_proportions(then)
    for new, old in zip(now["observers"], then["observers"], strict=True):
        for fit, earlier in zip(new["fits"], old["fits"], strict=True):
            allow_for_mended_fits(
                fit, earlier, is_adaptive=new["experiment"] in ("staircase.toml", "quest.toml")
            )
    assert now == nearly(then)
    # 0.1.0 took each end of Jeffreys' interval from 1,000 draws. So the ends must be exact for some number of
    # trials, and the old ones within four SDs of that. One is sqrt(0.025 * 0.975 / 1000) in probability.
    assert len(exact) > 15
    for (proportion, *ends), (_, *old_ends) in zip(exact, drawn, strict=True):
        posteriors = [beta(proportion * n + 0.5, (1 - proportion) * n + 0.5) for n in range(1, 20)]
        kept = np.array([proportion > 0, proportion < 1])
        tails = np.array([0.025, 0.975])[kept]
        [posterior] = [one for one in posteriors if np.allclose(one.cdf(ends)[kept], tails)]
        assert posterior.cdf(old_ends)[kept] == pytest.approx(tails, abs=0.02)


def assert_same_values(database):
    assert panum_json("list", database) == EXPECTED["list"]
    assert_same_fits(database)
    panum("export", database, "--out", "out", "--overwrite")
    for table in (FIXTURES / "export").iterdir():
        lines, old_lines = Path("out", table.name).read_text().splitlines(), table.read_text().splitlines()
        added = lines[0].removeprefix(old_lines[0])
        assert added == ADDED_COLUMNS.get(table.name, "")
        assert [line.rsplit(",", added.count(","))[0] for line in lines] == old_lines


def test_it_lists_fits_and_exports_unaltered_and_also_once_merged(lab):
    before = Path(lab).read_bytes()
    assert_same_values(lab)
    panum("merge", lab, "--db", "new.db")
    assert Path(lab).read_bytes() == before
    assert_same_values("new.db")


def test_writing_migrates_it_and_loses_no_row(lab):
    tables = column(lab, "SELECT name FROM sqlite_schema WHERE type != 'index'")
    columns = {
        table: ", ".join(column(lab, "SELECT name FROM pragma_table_info(?)", table)) for table in tables
    }
    # Each session gains its design, as an asset.
    new = {"asset": "name = 'design.json'", "session_asset": "role = 'design'"}

    def rows():
        queries = [
            f"SELECT {columns[table]} FROM {table} WHERE NOT ({new.get(table, 0)})" for table in tables
        ]
        return [sorted(sql(lab, query), key=repr) for query in queries]

    before = rows()
    assert "added 0 rows" in panum("merge", restore("format-1/lab.sql", "twin.db"), "--db", lab)
    assert column(lab, "PRAGMA user_version") == [2]
    assert rows() == before
    assert column(lab, "SELECT count(*) FROM design") == column(lab, "SELECT count(*) FROM session")
    assert_same_values(lab)


def test_trials_redraw_as_they_were_shown_or_say_why_not(lab):
    faults = {"faulty-pixels/p0": "dark greys", "faulty-pixels/p1": "left to right"}
    for name, sums in EXPECTED["pixels"].items():
        session, phase = name.split("/")
        where = ("--observer", f"keys-{session}", "--phase", phase)
        if name in faults:
            assert faults[name] in panum("preview", lab, *where, "--out", "p", status=2)
            continue
        light = np.array(preview(lab, *where), float) - 0.5
        weights = np.cos(np.arange(light.size) * 1.7).reshape(light.shape)
        # One pixel wrong by one 8-bit level would move the first sum by 0.002.
        assert [light.sum(), (light**2).sum(), (light * weights).sum()] == pytest.approx(sums, abs=1e-3), name


def test_sessions_resume_with_the_trials_that_they_would_have_had(lab, desktop):
    screen = desktop()
    for name, expected in EXPECTED["remaining"].items():
        arguments = ("resume", lab, "--participant", f"keys-{name}", "--unverified-timing")
        if name == "slips":
            assert "not repeats" in panum(*arguments, status=2)
            continue
        output = screen.start(*arguments).finish(*KEYS)
        query = "SELECT trial_id, factors FROM results WHERE observer = ? AND sitting = 2 ORDER BY seq"
        shown = [list(row) for row in sql(lab, query, f"keys-{name}")]
        if name == "faulty-pixels":
            assert "without that fault" in output and [row[1] for row in shown] == [
                row[1] for row in expected
            ]
        else:
            assert shown == expected, name


def test_a_sweep_goes_on_to_the_same_results():
    shutil.copytree(FIXTURES / "sweep", "sweep")
    for name in ("inputs/experiments", "shards/1"):
        restore(f"format-1/sweep/{name}.sql", f"sweep/{name}.db")
    assert panum_json("sweep", "status", "sweep")["missing"] == [0, 2]
    shutil.copy("sweep/shards/1.db", "sweep/shards/2.db")
    assert panum_json("sweep", "status", "sweep")["missing"] == [0, 1, 2]
    Path("sweep/shards/2.db").unlink()
    panum("sweep", "run", "sweep")
    panum("sweep", "merge", "sweep")
    rows = sql("sweep/results.db", "SELECT session, seq, trial_id, response FROM results ORDER BY 1, 2")
    assert [list(row) for row in rows] == EXPECTED["sweep"]

    # 0.1.0 gave these observers thresholds, though they were at chance. They now get their proportions.
    rows = rows_of("sweep/results.csv")
    assert list(rows[0]) == list(rows_of(FIXTURES / "sweep-results.csv")[0])
    observers = panum_json("fit", "sweep/results.db")["observers"]
    proportions = [fit.get("proportion correct", 0) for one in observers for fit in one["fits"]]
    assert {row["quantity"] for row in rows} == {"proportion correct"}
    assert sum(float(row["value"]) * int(row["n"]) for row in rows) == pytest.approx(sum(proportions))


def test_weights_give_the_same_vergence():
    model = f"v1:weights={FIXTURES / 'v1-weights.toml'}"
    panum("simulate", write("leaves.toml", LEAVES), "--model", model, "--db", "w.db")
    assert column("w.db", "SELECT measures ->> 'vergence_arcmin' FROM results ORDER BY seq") == nearly(
        EXPECTED["weights"]
    )


def test_a_simulation_is_run_again_only_if_its_trials_have_changed(lab):
    def again(name, *arguments):
        [text] = column(lab, "SELECT bytes FROM asset WHERE name = ?", name)
        return panum_json("simulate", write(name, text.decode()), *arguments, "--db", lab)["sessions"]

    oracle = ("--model", "psychometric:threshold=3,width=3")
    assert again("distance.toml", "--set", "repeats=6", "--model", "bayes-distance") == 0
    assert again("quest.toml", *oracle) == again("staircase.toml", *oracle) == 1
