"""The analysis takes what the trial showed, on experiments that are not shipped."""

import html
import itertools
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from lab import DOTS, LEAVES, ROOT, SLOW, column, panum, panum_and_notes, panum_json, rig, sets, write

TWO_LIGHTS = """
background = 0
repeats = 25
checks = []
factors = { cue_cm = [33, 70], metres = [0.25, 0.35, 0.5, 0.9] }
task = { type = "distance" }
analysis = { by = [] }
[[phase]]
duration_ms = 100
layer = [{ type = "disc", distance_cm = "= cue_cm" }]
[[phase]]
name = "target"
duration_ms = 100
layer = [{ type = "disc", distance_cm = "= 100 * metres", azimuth_deg = "= uniform(-2, 2)", fixate = true }]
"""

WANDERER = """
import sys
from panum_model import Declaration, Model, Needs, serve

class Wanderer(Model):
    needs = Needs(moves_eyes=True, delay_ms=0, judgement_noise_arcmin=0.05, lapse=0.0)
    declaration = Declaration(deterministic="claims" in sys.argv)

    def step(self, glimpse):
        return (0.6745 + self.rng.standard_normal(), 0)

serve(Wanderer())
"""


@pytest.fixture(autouse=True)
def python_package(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "models/python"))


def compare(*arguments):
    return panum_json("compare", *arguments, "--out", "report.html", "--overwrite")


def table_rows(page="report.html"):
    rows = re.findall(r"<tr>(.*?)</tr>", Path(page).read_text(), re.S)
    return [[html.unescape(cell) for cell in re.findall(r"<td[^>]*>(.*?)</td>", row)] for row in rows]


def fits_of(database):
    return {fit["condition"]: fit for fit in panum_json("fit", database)["observers"][0]["fits"]}


def recovered_from_20_observers(*design):
    truth = "bayes-distance:sigma_half_deg=0.6"
    panum(
        "simulate", write("e.toml", TWO_LIGHTS), *design, "--model", truth, "--observers", 20, "--db", "d.db"
    )
    observers = panum_json("fit", "d.db")["observers"]
    fits = [fit for one in observers for fit in one["fits"] if fit["condition"] == "gain fixed at 1"]
    low, high = np.transpose([fit["sigma_half_deg_ci95"] for fit in fits])
    # Fewer than 17 of 20 would cover it in one run of 60.
    assert len(fits) == 20 and sum((low < 0.6) & (high > 0.6)) >= 17 and np.median(high - low) < 0.45
    return fits


@SLOW
def test_distance_is_that_of_the_fixated_light_however_the_file_works_it_out():
    recovered_from_20_observers()
    assert set(column("d.db", "SELECT json ->> '$.plan.x' FROM design")) == {"metres"}
    truth = "bayes-distance:sigma_half_deg=0.6"
    best, other = compare("d.db", "--model", "bayes-distance:sigma_half_deg=2", "--model", truth)["ranking"]
    assert best["model"] == truth and other["behind_best_ci95"][0] > 0.3


def test_a_fit_of_distances_takes_lapses_over_the_tasks_own_range():
    fits = recovered_from_20_observers(*sets("task.min_cm=15", "task.max_cm=120"))
    # 4,000 trials give its logarithm an SD of about 0.02.
    assert np.mean([fit["response_noise"] for fit in fits]) == pytest.approx(0.15, rel=0.06)


def test_lapses_are_mixed_in_once_and_a_typed_rate_stands():
    panum("simulate", write("e.toml", TWO_LIGHTS), "--model", "bayes-distance:lapse=0", "--db", "d.db")
    models = [f"bayes-distance{lapse}" for lapse in ("", ":lapse=0", ":lapse=0.3")]
    score = {one["model"]: one["loglik_per_trial"] for one in compare("d.db", "--model", *models)["ranking"]}
    # With no lapse in the data, the fitted rate is the least allowed. The default's would cost 0.02.
    assert score[models[0]] == pytest.approx(score[models[1]], abs=1e-3)
    assert score[models[2]] < score[models[1]] - 0.2


def fit_of_leaves(old, new, *design):
    design = sets("factors.nonius_arcmin={from=-14,to=14,step=2}", "repeats=6", *design)
    assert old in LEAVES
    panum("simulate", write("e.toml", LEAVES.replace(old, new)), *design, "--model", "v1", "--db", "d.db")
    return fits_of("d.db")


@pytest.mark.parametrize(
    "lines",
    [
        'disparity_arcmin = "= step_arcmin", offset_arcmin = "= nonius_arcmin"',
        'offset_arcmin = "= step_arcmin + nonius_arcmin"',
        'offset_arcmin = "= -0.5 * nonius_arcmin"',
    ],
)
def test_a_nonius_point_is_in_the_offset_that_the_lines_had(lines):
    low, high = fit_of_leaves('offset_arcmin = "= nonius_arcmin"', lines)["all trials"][
        "vergence_per_step_ci95"
    ]
    [gain] = column(
        "d.db", "SELECT avg((measures ->> 'nonius_point_arcmin') / (factors ->> 'step_arcmin')) FROM results"
    )
    assert low < gain < high and high - low < 0.7


@pytest.mark.parametrize(
    ("disparity", "design"),
    [
        ("side * step_arcmin", ["factors.side=[1, -1]", "factors.step_arcmin=[4]"]),
        ("side * step_arcmin", ["factors.side=[-1, 1]", "factors.step_arcmin=[4]"]),
        (
            "way == 'in' ? step_arcmin : -step_arcmin",
            ["factors.way=['in', 'out']", "factors.step_arcmin=[4]"],
        ),
        ("-2 * step_arcmin", ["factors.step_arcmin=[-2, 2]"]),
        ("step_arcmin", ["factors.step_arcmin=[0, 6]"]),
        ("step_arcmin", ["factors.step_arcmin=[-4, 2, 4]"]),
    ],
)
def test_a_resting_bias_is_no_part_of_a_gain_however_the_steps_are_written(disparity, design):
    biased = ("models.v1.judgement_bias_arcmin=5", "repeats=12")
    fits = fit_of_leaves('"= step_arcmin"', f'"= {disparity}"', *design, *biased)
    # The eyes cover about 0.75 of a step. With the bias, one sign alone would give -0.5 or over 1.5.
    assert list(fits) == ["all trials"] and fits["all trials"]["vergence_per_step"] == pytest.approx(
        0.75, abs=0.25
    )


def test_conditions_with_levels_of_their_own_get_a_curve_each():
    write("rows.csv", "density,size\n" + "".join(f"{d},{d * s}\n" for d in (10, 30) for s in (0.1, 0.2, 0.4)))
    text = DOTS.replace("size = [1, 2, 4], ", "").replace("field_deg = 4", 'dots_per_deg2 = "= density"')
    write("e.toml", 'conditions = "rows.csv"\nanalysis = { x = "size" }' + text)
    panum("simulate", "e.toml", "--model", "psychometric", "--db", "d.db")
    assert "density" in column("d.db", "SELECT json ->> '$.plan.by' FROM design")[0]


def test_a_staircases_level_is_x_whatever_the_seed():
    design = sets(
        "procedure={type='staircase', vary='more', start=40, min=1, max=99, step_sizes=[4], min_trials=9}"
    )
    write(
        "e.toml",
        """checks = []
        factors = { cm = [30, 50] }
        draws = { far = "= choice(1, 2)" }
        task.type = "farther"
        task.keys = { first = "1", second = "2" }
        task.answer = { first = "= far == 1", second = "= far == 2" }
        [[phase]]
        duration_ms = 50
        layer = [{ type = "disc", fixate = true, distance_cm = "= cm + more * (far == 1)" }]
        [[phase]]
        duration_ms = 50
        layer = [{ type = "disc", fixate = true, distance_cm = "= cm + more * (far == 2)" }]""",
    )
    for seed in range(6):
        panum(
            "simulate",
            "e.toml",
            *design,
            "--set",
            f"seed={seed}",
            "--model",
            "bayes-distance",
            "--db",
            "d.db",
        )
    assert set(column("d.db", "SELECT json ->> '$.plan.x' FROM design")) == {"more"}


def test_a_noisy_model_that_moves_its_eyes_is_not_taken_to_be_exact():
    model = f"external:command={sys.executable} {write('wanderer.py', WANDERER)}"
    one_frame = sets("repeats=60", "phase.dots.duration_ms=17")
    panum("simulate", write("e.toml", DOTS), *one_frame, "--model", model, "--db", "d.db")
    near = np.mean(column("d.db", "SELECT response = 'near' FROM results"))
    # It converges on three trials in four. One showing would cost over 0.1 of a nat.
    best_possible = near * np.log(0.75) + (1 - near) * np.log(0.25)
    assert compare("d.db", "--model", model)["ranking"][0]["loglik_per_trial"] == pytest.approx(
        best_possible, abs=0.05
    )
    assert "different eye movements" in panum(
        "compare", "d.db", "--model", f"{model} claims", "--out", "r.html", status=2
    )


def simulated_rows(rng, people, thresholds):
    """Synthetic observers with a cumulative Gaussian over log level, in a shuffled order."""
    rows = []
    for person in people:
        trials = list(itertools.product(thresholds.items(), (0.5, 1, 2, 4, 8, 16), range(30)))
        for i in rng.permutation(len(trials)):
            (mask, threshold), level, _ = trials[i]
            seen = rng.standard_normal() * 0.5 < np.log(level / threshold)
            rows.append(f"{person},{mask},{level},{int(seen or rng.random() < 0.5)}")
    return rows


def save(name, rows):
    return write(name, "\n".join(["subject,mask,level,hit", *rows]))


AS_TRIALS = ("--correct", "hit", "--x", "level", "--log-x", "--guess", 0.5, "--participant", "subject")


@pytest.mark.parametrize("seed", range(2))
def test_a_comparison_is_the_same_however_the_rows_are_split_into_files(seed):
    rows = simulated_rows(np.random.default_rng(seed), "ABC", {"weak": 2, "strong": 5})
    panum("import", save("all.csv", rows), *AS_TRIALS, "--db", "whole.db")
    for number, first in enumerate(range(0, len(rows), 180)):
        panum("import", save(f"day{number}.csv", rows[first : first + 180]), *AS_TRIALS, "--db", "split.db")
    whole, split = (
        compare(name, "--model", "psychometric:threshold=3,width=2") for name in ("whole.db", "split.db")
    )
    assert split["ceilings"] == whole["ceilings"] and split["ranking"] == whole["ranking"]
    assert [ceiling["name"] for ceiling in split["ceilings"]] == ["the other participants"]
    assert "kappa" not in split["ceilings"][0]


def test_conditions_and_observers_are_kept_apart_unasked():
    truth = {"weak": 1.5, "strong": 6}
    table = save("all.csv", simulated_rows(np.random.default_rng(3), "AB", truth))
    assert "keep these conditions apart" in panum_and_notes("import", table, *AS_TRIALS, "--db", "d.db")
    imported = {
        (observer["observer"], fit["condition"]): fit["threshold_ci95"]
        for observer in panum_json("fit", "d.db")["observers"]
        for fit in observer["fits"]
    }
    as_table = ("--table", table, "--x", "level", "--successes", "hit", "--log-x", "--guess", 0.5)
    direct = {
        (fit["observer"], fit["condition"]): fit["threshold_ci95"]
        for fit in panum_json("fit", *as_table)["observers"]
    }
    assert direct == imported and len(direct) == 4
    for (_, condition), (low, high) in direct.items():
        assert low < truth[condition.removeprefix("mask = ")] < high
    assert len(panum_json("fit", *as_table, "--by", "none")["observers"]) == 2
    assert "pools over mask" in panum("fit", "d.db", "--set", "analysis.by=[]")


@pytest.mark.parametrize(
    ("name", "labels"), [("mask", ["", "on"]), ("trial_type", ["a", "b"]), ("sf", [str(n) for n in range(9)])]
)
def test_conditions_are_found_however_they_are_labelled_and_outcomes_are_not(name, labels):
    rows = simulated_rows(np.random.default_rng(1), "A", dict.fromkeys(labels, 3))
    rows = [f"{row},{'green' if row.endswith('1') else 'red'}" for row in rows]
    write("t.csv", "\n".join([f"subject,{name},level,hit,light", *rows]))
    panum("import", "t.csv", *AS_TRIALS, "--db", "d.db")
    assert list(fits_of("d.db")) == [f"{name} = {label}" for label in labels]


def test_a_plain_table_that_is_trimmed_or_sorted_does_not_count_twice():
    truth = {"weak": 2, "strong": 5}
    rows = simulated_rows(np.random.default_rng(1), "A", truth)
    panum("import", save("t.csv", rows), *AS_TRIALS, "--db", "d.db")
    for changed in (
        sorted(rows),
        [row for i, row in enumerate(rows) if i % 40 != 20],
        [row for row in rows if ",16," not in row],
    ):
        assert "count twice" in panum("import", save("u.csv", changed), *AS_TRIALS, "--db", "d.db", status=2)
    for seed in range(2, 12):
        panum(
            "import",
            save("u.csv", simulated_rows(np.random.default_rng(seed), "A", truth)),
            *AS_TRIALS,
            "--db",
            "d.db",
        )


def test_a_catch_trial_that_times_out_counts_as_one_that_was_missed(desktop):
    rig()
    design = sets("repeats=1", "catch={one_in=3, set={size=20}}", "task.timeout_ms=150")
    sitting = desktop().run(write("e.toml", DOTS), *design)
    sitting.wait_for("trial 3 of")
    sitting.finish("Down")
    fates = column("p.db", "SELECT fate FROM results WHERE role = 'catch' ORDER BY seq")
    assert len(fates) == 3 and fates[0] == "timeout"
    [right] = column("p.db", "SELECT count(*) FROM results WHERE status = 'catch' AND correct")
    panum("export", "p.db", "--out", "out")
    panum("import", "out/trials.csv", "--x", "size", "--db", "again.db")
    for database in ("p.db", "again.db"):
        compare(database, "--model", "psychometric")
        assert any(row[:1] == ["P01"] and row[-1] == f"{right} of 3" for row in table_rows())


def test_provenance_has_each_participants_own_parameters():
    truths = ("bayes-distance:sigma_half_deg=0.5", "bayes-distance:sigma_half_deg=2")
    panum("simulate", write("e.toml", TWO_LIGHTS), "--model", *truths, "--db", "d.db")
    compare("d.db", "--model", "bayes-distance", "--fit", "none", "--fit", "sigma_half_deg=0.5,1,2")
    used = {
        row[1]: row[3]
        for row in table_rows()
        if row[2:3] == ["sigma_half_deg"] and row[0] == "bayes-distance"
    }
    assert used == {f"{truths[0]} (simulated)": "0.5", f"{truths[1]} (simulated)": "2"}
