"""What `compare` fits, scores and concludes."""

import sys
from pathlib import Path

import numpy as np
import pytest
from calibration import CONSTANT, LIGHTS, STEPS, oracle
from lab import ROOT, SLOW, column, panum, panum_json, rows_of, sets, sql, write

ROUNDER = """
import math
from panum_model import *

class Rounder(Model):
    needs = Needs(tasks=("distance",), vergence_noise_half_deg=0.001)
    declaration = Declaration("rounder", (Parameter("gain", 1, 0.5, 2), Parameter("step_cm", 0, 0, 20)))

    def step(self, glimpse):
        self.cm = glimpse.ipd_mm / 20 / math.tan(glimpse.half_vergence_rad)

    def respond(self):
        cm = self.task.parameters["gain"] * self.cm * math.exp(0.1 * self.rng.standard_normal())
        step = self.task.parameters["step_cm"]
        return step * round(cm / step) if step else cm

serve(Rounder())
"""


def compare(*arguments):
    return panum_json("compare", "d.db", *arguments, "--out", "r.html")


def simulate(experiment, repeats, *models):
    panum(
        "simulate",
        write("e.toml", experiment),
        "--set",
        f"repeats={repeats}",
        "--model",
        *models,
        "--db",
        "d.db",
    )


def test_nuisance_parameters_are_recovered_and_typed_ones_stay():
    truth = {"sigma_half_deg": 0.7, "gain": 0.55, "response_noise": 0.25, "lapse": 0.08}
    simulate(LIGHTS, 200, "bayes-distance:" + ",".join(f"{name}={value}" for name, value in truth.items()))
    free, typed = compare("--model", "bayes-distance", "bayes-distance:gain=1")["ranking"]
    for name, (low, high) in free["fitted"][0]["ci95"].items():
        assert low < truth.pop(name) < high and high / low < 2
    assert not truth and "gain" not in typed["fitted"][0]["values"]
    fixed = compare("--model", "bayes-distance", "--fit", "none")
    assert "fitted" not in fixed["ranking"][0] and fixed["verdict"] == "none"


def test_a_judgements_noise_and_bias_are_recovered():
    simulate(STEPS, 25, "v1:judgement_noise_arcmin=4,judgement_bias_arcmin=-3,horizontal_gain_per_s=2")
    fitted = compare("--model", "v1:delay_ms=100")["ranking"][0]["fitted"][0]["values"]
    # Each has an SD of about 10%.
    found = [
        fitted[name] for name in ("judgement_noise_arcmin", "judgement_bias_arcmin", "horizontal_gain_per_s")
    ]
    assert found == pytest.approx([4, -3, 2], rel=0.3) and "vertical_gain_per_s" not in fitted


def test_a_mixed_group_is_shown_as_one():
    models = [oracle(0.25), oracle(1.5)]
    simulate(CONSTANT, 40, *models)
    found = compare("--model", *models)
    assert [(one["verdict"], one["best"]) for one in found["people"]] == [
        ("winner", model) for model in models
    ]
    assert found["verdict"] != "winner" and "The group is mixed" in found["finding"]


def test_a_model_that_misses_most_of_what_the_conditions_do_explains_nobody():
    simulate(CONSTANT, 100, oracle(0.2))
    found = compare("--model", oracle(6))
    assert (found["verdict"], found["reason"]) == ("none", "far_from_descriptive")
    blind, descriptive = found["baselines"]["blind"], found["baselines"]["descriptive"]
    assert found["gap_closed"] == pytest.approx(
        (found["ranking"][0]["loglik_per_trial"] - blind) / (descriptive - blind)
    )


def test_the_table_and_the_curves_are_the_predictions_that_were_scored():
    simulate(CONSTANT, 30, oracle(0.5))
    found = compare("--model", oracle(0.6))["ranking"][0]
    rows = rows_of("r_figures/predictions.csv")
    given = [float(row[f"probability_{row['response']}"]) for row in rows]
    assert len(rows) == 180 and np.mean(np.log(given)) == pytest.approx(found["loglik_per_trial"], abs=1e-5)
    answers = column("d.db", "SELECT answer FROM results ORDER BY seq")
    expected = np.mean(
        [float(row[f"probability_{answer}"]) for row, answer in zip(rows, answers, strict=True)]
    )
    line = [row for row in rows_of("r_figures/curves.csv") if row["series"].startswith("psychometric (")]
    assert np.mean([float(row["y"]) for row in line]) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("key", ["trial_id", "session,seq"])
def test_predictions_from_elsewhere_enter_as_a_model(key):
    simulate(CONSTANT, 40, oracle(0.5))
    found = sql("d.db", f"SELECT {key}, iif(answer = 'near', 0.8, 0.2) FROM results")
    rows = [",".join(map(str, row)) for row in found]
    write("mine.csv", "\n".join([f"{key},probability_near", *rows]))
    best, mine = compare("--model", oracle(0.5), "--predictions", "mine.csv")["ranking"]
    [right] = column("d.db", "SELECT avg(correct) FROM results")
    assert (mine["model"], mine["kind"]) == ("mine", "predictions")
    assert mine["loglik_per_trial"] == pytest.approx(
        right * np.log(0.8) + (1 - right) * np.log(0.2), abs=0.01
    )
    for lines, words in ((rows[1:], "has no prediction"), ([*rows[:-1], rows[-1] + "e3"], "from 0 to 1")):
        write("mine.csv", "\n".join([f"{key},probability_near", *lines]))
        assert words in panum("compare", "d.db", "--predictions", "mine.csv", "--out", "r.html", status=2)


@SLOW
def test_a_wrong_model_does_not_win_by_rounding_as_the_person_does(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "models/python"))
    model = f"external:command={sys.executable} {write('rounder.py', ROUNDER)}"
    simulate(LIGHTS, 30, f"{model},step_cm=5")
    assert compare("--model", model, f"{model},gain=0.88,step_cm=5")["winner"] == "rounder"


def test_a_report_takes_its_tables_with_it_and_spares_anothers():
    simulate(CONSTANT, 10, oracle(0.5))
    compare("--model", oracle(0.5))
    panum("fit", "d.db", "--out", "r.html")
    assert not Path("r_figures/predictions.csv").exists()
    write("r_figures/predictions.csv", "mine")
    panum("compare", "d.db", "--model", oracle(0.5), "--out", "r.html", status=2)
    assert Path("r_figures/predictions.csv").read_text() == "mine"


def test_power_leads_with_the_smallest_study_and_is_unsure_from_few_observers():
    size = (*sets("repeats=30"), "--trials", "18,180", "--participants", "1,2", "--observers", 10)
    found = panum_json("power", write("e.toml", CONSTANT), *size, "--model", oracle(0.2), oracle(1))
    enough = next(one for one in found["wins"] if (one["trials"], one["participants"]) == (180, 1))
    assert enough["right_ci95"] == pytest.approx([0.6915, 1], abs=1e-4)
    assert found["smallest"] == {"trials": 180, "participants": 1}


def test_a_fit_goes_on_past_the_usual_range():
    truth = "bayes-distance:estimator=likelihood"
    simulate(LIGHTS, 40, f"{truth},sigma_half_deg=0.3,gain=0.15,response_noise=0.1")
    best = compare("--model", "bayes-distance", truth)["ranking"]
    assert all(one["fitted"][0]["values"]["gain"] == pytest.approx(0.15, rel=0.1) for one in best)


def test_densities_that_went_out_come_back_with_the_same_score():
    simulate(LIGHTS, 30, "bayes-distance")
    first = compare("--model", "bayes-distance")["ranking"][0]
    again = panum_json("compare", "d.db", "--predictions", "r_figures/predictions.csv", "--out", "again.html")
    assert again["ranking"][0]["loglik_per_trial"] == pytest.approx(first["loglik_per_trial"], abs=0.01)


@SLOW
def test_a_sampled_model_of_numbers_is_fitted_far_from_its_defaults(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "models/python"))
    text = ROUNDER.replace(
        '"gain", 1, 0.5, 2), Parameter("step_cm", 0, 0, 20)',
        '"gain", 1, 0.1, 10, nuisance=True), Parameter("sd_cm", 5, 0.5, 50, nuisance=True)',
    )
    text = text.replace("* math.exp(0.1 *", '+ self.task.parameters["sd_cm"] * (').replace(
        'self.task.parameters["step_cm"]', "0"
    )
    model = f"external:command={sys.executable} {write('scatter.py', text)}"
    simulate(LIGHTS, 8, f"{model},gain=5,sd_cm=40")
    fitted, truth = sorted(
        compare("--model", model, f"{model},gain=5,sd_cm=40")["ranking"], key=lambda one: one["model"]
    )
    assert fitted["fitted"][0]["values"]["gain"] == pytest.approx(5, rel=0.1)
    assert fitted["loglik_per_trial"] == pytest.approx(truth["loglik_per_trial"], abs=0.12)
