"""`panum benchmark`: its arithmetic, its study folders, and the published results."""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lab import ROOT, SANITIZED, SLOW, panum, panum_json, sets, write


@pytest.fixture(autouse=True)
def model_package(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "models/python"))


EXPERIMENT = """
factors = { distance_cm = [25, 50, 100] }
task = { type = "distance" }
background = 0
phase = [{ duration_ms = 500, layer = [{ type = "disc", distance_cm = "= distance_cm", fixate = true }] }]
"""
# It is right, to a part in ten thousand.
SURVEYOR = "bayes-distance:sigma_half_deg=0.001,response_noise=0,lapse=0"
MEANS = "distance_cm,mean,se\n25,28,3\n50,46,4\n100,100,0\n"


def study(name="mine", means=MEANS, top="", score=""):
    write(f"{name}/experiment.toml", EXPERIMENT)
    write(f"{name}/means.csv", means)
    write(
        f"{name}/study.toml",
        f'title = "<b>Mine</b>"\ncitation = "Made up"\nrig = "reference"\nmodels = ["{SURVEYOR}"]\n{top}\n'
        f'[[score]]\nname = "cm"\npeople = "means.csv"\nvalue = "mean"\n'
        f'analysis = {{ method = "mean" }}\n{score}',
    )
    return name


def scores_in(found):
    return {(one["study"], score["name"]): score for one in found["studies"] for score in one["scores"]}


def only_score(*arguments):
    [score] = scores_in(panum_json("benchmark", *arguments)).values()
    return score


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def test_errors_baseline_and_human_noise_are_as_defined():
    score = only_score(study())
    assert score["models"][0]["error"] == pytest.approx(rms([3, 4, 0]), abs=0.05)
    assert score["baseline_error"] == pytest.approx(np.std([28, 46, 100]))
    assert score["human_noise"] == pytest.approx(rms([3, 4, 0]))
    doubled = "distance_cm,mean\n25,50\n50,100\n100,200\n"
    score = only_score(study(means=doubled, score='error = "dB"'))
    assert score["models"][0]["error"] == pytest.approx(6.02, abs=0.01) and score["human_noise"] is None
    [model] = only_score(study(means=doubled, score='error = "ln"\nfree_scale = true'))["models"]
    assert model["error"] < 0.001 and model["offset"] == pytest.approx(-np.log(2), abs=0.001)
    [model] = only_score(study(means="exponent_of,mean\ndistance_cm,0.7\n"))["models"]
    assert model["error"] == pytest.approx(0.3, abs=0.001)


def test_a_table_as_people_save_it_scores_the_same():
    untidy = "Group means\n\nDistance cm;Mean;SE\n100,0;100;0\n\n25,0;28;3\n50,0;46;4\n"
    assert only_score(study(means=untidy))["models"][0]["error"] == only_score(study())["models"][0]["error"]


@pytest.mark.parametrize(
    ("means", "score", "words"),
    [
        ("distance_cm,mean\n30,28\n", "", "the experiment has no such trial"),
        ("distnce_cm,mean\n25,28\n", "", 'did you mean "distance_cm"'),
        ("distance_cm,mean\n25,28\n25,30\n", "", "each condition has one row"),
        ("distance_cm,mean\n25,0\n", 'error = "log10"', "must be above 0"),
        ("distance_cm,mean\n25,n/a\n", "", "n/a"),
        (MEANS, "fitted = ['bayes-distnce']", 'did you mean "bayes-distance"'),
    ],
)
def test_a_slip_in_a_study_is_refused(means, score, words):
    assert words in panum("benchmark", study(means=means, score=score), status=2)


def test_fitted_scores_and_failures_are_marked_and_shared_sessions_count_once():
    studies = [
        study("a", top='sessions = "same"'),
        study("b", top='sessions = "same"'),
        study("c"),
        study("d"),
    ]
    entered = ("--model", "specific-distance", "--model", "rivalry", "--fitted-to", "c")
    found = panum_json("benchmark", *studies, *entered, "--out", "r.html")
    tallies = {tally.pop("model"): tally for tally in found["tallies"]}
    assert tallies[SURVEYOR]["held_out"] == {"studies": 3, "better_than_baseline": 3}
    assert tallies["specific-distance"]["held_out"] == {"studies": 2, "better_than_baseline": 0}
    assert tallies["specific-distance"]["fitted"]["studies"] == 1 and tallies["rivalry"]["refused"] == 3
    page = Path("r.html").read_text()
    assert "NO BETTER than the baseline" in page and "cannot do this distance task" in page
    assert "<b>Mine" not in page and page.count("<svg") == 4
    assert "is told the answers" in panum("benchmark", "a", "--model", "scripted", status=2)


def test_a_command_in_a_study_does_not_run_unasked():
    study()
    text = Path("mine/study.toml").read_text()
    write("mine/study.toml", text.replace(SURVEYOR, "external:command=touch ran"))
    assert "panum allow" in panum("benchmark", "mine", status=2) and not Path("ran").exists()


def test_an_outside_model_is_entered_with_one_flag():
    write(
        "m.py",
        "from panum_model import *\nclass M(Model):\n needs = Needs(tasks=('distance',))\n"
        " def respond(self): return 40.0\nserve(M())",
    )
    score = only_score("viguier2001", "--model", f"external:command={sys.executable} m.py")
    assert score["models"][-1]["error"] == pytest.approx(rms(40 - np.array([21, 30.5, 37.5, 49.5, 55.5])))


@SLOW
def test_a_study_made_from_sessions_is_best_explained_by_the_model_that_sat_them():
    design = sets("factors.pedestal_db=[-10, 20]", "procedure.min_reversals=30")
    panum(
        "simulate", "dichoptic-masking", *design, "--model", "contrast-gain", "--observers", 4, "--db", "d.db"
    )
    panum("study", "d.db", "--out", "ours")
    assert "simulated observers" in Path("ours/study.toml").read_text()
    people = pd.read_csv("ours/people.csv")
    assert (
        list(people) == ["pedestal_db", "pedestal_in", "mean", "se", "people"]
        and list(people.people) == [4] * 4
    )
    score = only_score("ours", "--model", "contrast-gain:noise=4")
    errors = {model["model"]: model["error"] for model in score["models"]}
    assert errors["contrast-gain"] < 1.5 < errors["contrast-gain:noise=4"] < score["baseline_error"]
    assert "already exists" in panum("study", "d.db", "--out", "ours", status=2)


@SLOW
@pytest.mark.skipif(SANITIZED, reason="the other tests run the same code")
def test_the_published_results_meet_their_targets_and_the_manual_has_them():
    scores = scores_in(panum_json("benchmark", "--out", "r.html"))

    def first(study, name):
        return scores[study, name]["models"][0]

    assert first("baker2024-dippers", "threshold (%)")["error"] < 2.2
    assert first("wang2022-contrast-matching", "matched contrast (%)")["error"] < 5
    assert first("wang2022-5cpd", "matched contrast (%)")["error"] < 6.5
    assert first("baker2024-dichoptic-masking", "threshold (dB re 1%)")["results"][1] == pytest.approx(
        26, abs=2
    )
    assert min(first("baker2024-dichoptic-masking", "proportion correct")["results"]) > 0.42

    correlated, anticorrelated = first("goncalves2018-anticorrelation", "proportion correct")["results"]
    assert correlated > 0.95 and 0.45 < anticorrelated < 0.55
    same, opposite = first("goncalves2018-anticorrelation", "correlated dots at threshold")["results"]
    assert [same, opposite] == pytest.approx([0.717, 0.609], abs=0.06) and same - opposite > 0.04
    half_matched = np.array(first("henriksen2016-half-matched", "proportion correct")["results"][:6])
    assert (
        rms(half_matched - [0.569, 0.803, 0.756, 0.491, 0.65, 0.619]) < 0.08 and min(half_matched[1:3]) > 0.6
    )
    assert 13 < first("oishi2018-stereoacuity", "84% threshold (arcsec)")["results"][0] < 303
    assert first("reynaud2015-corrugations", "threshold (arcsec)")["error"] < 0.1

    own, other = first("cao2021-levelt", "exponent of mean duration")["results"]
    assert own == pytest.approx(0.13, abs=0.06) and other == pytest.approx(-0.38, abs=0.12)
    assert 0.45 < first("cao2021-levelt", "median CV of durations")["results"][0] < 0.62

    rows = re.findall(
        r"^\| `(\S+)` \| (.+?) \| `(\S+)` \| (\w[\w ]*) \| (\S+) \|",
        (ROOT / "docs/benchmark.md").read_text(),
        re.M,
    )
    assert {
        (study, name, model): (data == "fitted", float(error)) for study, name, model, data, error in rows
    } == {
        (*key, model["model"]): (model["fitted"], pytest.approx(model["error"], rel=0.03, abs=0.002))
        for key, score in scores.items()
        for model in score["models"]
    }
