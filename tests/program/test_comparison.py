from pathlib import Path

import pytest
from lab import DOTS, SLOW, panum, panum_json, sets, write

PARADIGMS = {
    "dead-leaves-contrast": (
        ["procedure.trials=8", "practice=0", "phase.step.layer[0].field_deg=12", "models.v1.scale=4"],
        ["v1:normalisation=cross", "v1:normalisation=both", "v1:normalisation=bino"],
    ),
    "convergence-distance": (["repeats=15"], ["bayes-distance", "bayes-distance:estimator=likelihood"]),
    "nearest-object-size": (["repeats=5", "practice=0"], ["beast", "beast:same_image=true"]),
}


@pytest.mark.parametrize("name", PARADIGMS)
@SLOW
def test_the_model_that_made_the_data_is_ranked_first_in_nine_studies_of_ten(name):
    shorter, models = PARADIGMS[name]
    power = panum_json(
        "power",
        name,
        *sets(*shorter),
        "--model",
        *models,
        "--observers",
        20,
        "--participants",
        1,
        "--fit",
        "none",
    )
    longest = max(row["trials"] for row in power["wins"])
    shares = {row["model"]: row["ranked_first"] for row in power["wins"] if row["trials"] == longest}
    assert list(shares) == models and min(shares.values()) >= 0.9


@SLOW
def test_power_is_as_unsure_as_its_few_observers_warrant():
    models = ["psychometric:threshold=2,width=3", "psychometric:threshold=2.3,width=3"]

    def width(observers):
        design = [write("dots.toml", DOTS), "--set", "repeats=10", "--trials", 60]
        wins = panum_json("power", *design, "--model", *models, "--observers", observers)["wins"]
        assert max(row["participants"] for row in wins) == min(8, observers // 2)
        low, high = wins[0]["ranked_first_ci95"]
        return high - low

    assert width(8) > 0.4 and width(128) < 0.25


@SLOW
def test_power_reports_recovery_against_trials():
    model = "bayes-distance:sigma_half_deg=1"
    power = panum_json(
        "power",
        "convergence-distance",
        "--model",
        model,
        "--trials",
        "35,280",
        "--fit",
        "none",
        "--out",
        "p.html",
    )
    few, many = (row for row in power["recovery"] if row["condition"] == "gain fixed at 1")
    assert many["true"] == 1 and many["mean"] == pytest.approx(1, abs=0.04) and many["sd"] < few["sd"] / 2
    assert "All data here are simulated" in Path("p.html").read_text()


def test_sigma_is_fitted_to_each_observer_within_the_folds():
    for sigma in (0.7, 1.8):
        model = f"bayes-distance:sigma_half_deg={sigma}"
        panum("simulate", "convergence-distance", "--model", model, "--db", f"{sigma}.db")
    before = Path("0.7.db").read_bytes()
    compare = ["compare", "0.7.db", "1.8.db", "--model", "bayes-distance", "--fit", "none", "--out", "r.html"]
    [fixed], [free] = (panum_json(*compare, *fit)["ranking"] for fit in ([], ["--fit", "sigma_half_deg"]))
    assert [each["values"]["sigma_half_deg"] for each in free["fitted"]] == pytest.approx([0.7, 1.8], rel=0.2)
    assert free["loglik_per_trial"] > fixed["loglik_per_trial"] and "fitted" not in fixed
    assert Path("0.7.db").read_bytes() == before


def test_a_v1_contrast_parameter_is_fitted():
    truth = "v1:other_eye_weight=0.25"
    panum(
        "simulate",
        "dead-leaves-contrast",
        *sets(*PARADIGMS["dead-leaves-contrast"][0]),
        "--model",
        truth,
        "--db",
        "a.db",
    )
    [best] = panum_json(
        "compare", "a.db", "--model", "v1", "--fit", "none", "--fit", "other_eye_weight", "--out", "r.html"
    )["ranking"]
    assert best["fitted"][0]["values"]["other_eye_weight"] == pytest.approx(0.25, rel=0.5)


def test_it_says_when_models_cannot_be_told_apart_and_whatever_it_pools():
    dots = [write("dots.toml", DOTS), *sets("repeats=20", "passes=2")]
    truth = "psychometric:threshold=2,width=3"
    panum("simulate", *dots, "--model", truth, "--observers", 3, "--db", "a.db")
    panum("simulate", *dots, "--set", "seed=2", "--rig", "anaglyph", "--model", truth, "--db", "b.db")
    models = ["psychometric:threshold=3.9,width=0.5", truth, "psychometric:threshold=2.02,width=3"]
    result = panum_json("compare", "a.db", "b.db", "a.db", "--model", *models, "--out", "r.html")
    assert result["participants"] == 4 and result["ranking"][-1]["model"] == models[0]
    assert "cannot tell it apart" in result["finding"] and result["ranking"][-1]["behind_best_ci95"][0] > 0
    notices = " ".join(result["notices"])
    assert (
        "simulated stand-ins" in notices
        and "2 different rigs" in notices
        and "2 different versions" in notices
    )
    assert [ceiling["name"] for ceiling in result["ceilings"]] == [
        "their own other pass",
        "the other participants",
    ]
    assert all(abs(ceiling["kappa"]) < 0.1 for ceiling in result["ceilings"])

    panum("simulate", "convergence-distance", "--model", "bayes-distance", "--db", "a.db")
    assert "cannot be pooled" in panum("compare", "a.db", "--out", "r.html", status=2)
    assert (
        len(
            panum_json("compare", "a.db", "--experiment", "convergence-distance", "--out", "r.html")[
                "ranking"
            ]
        )
        == 3
    )


@SLOW
def test_without_a_display_the_demo_uses_a_labelled_stand_in():
    assert "panum-demo/report.html" in panum("demo")
    report = Path("panum-demo/report.html").read_text()
    assert "is v1 (normalisation cross). It leads" in report and "sigma 1.219 deg" in report
