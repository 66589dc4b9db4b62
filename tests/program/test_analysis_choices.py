"""Which conditions and sessions an analysis takes together, by default and on request."""

from pathlib import Path

import pytest
from lab import DOTS, panum, panum_json, sets, write

ORACLE = "psychometric:threshold=2,width=3,x=size"
STAIRS = "procedure={type='staircase', vary='size', start=8, max=16, step_type='log', step_sizes=[0.3, 0.15]}"


def simulate(*assignments, database="s.db", observers=1):
    design = [write("dots.toml", DOTS), *sets("repeats=20", *assignments)]
    panum("simulate", *design, "--model", ORACLE, "--observers", observers, "--db", database)


def groups(*options, database="s.db"):
    fits = panum_json("fit", database, *options)["observers"][0]["fits"]
    return [fit["condition"] for fit in fits if "threshold" in fit]


def from_table(text, *more):
    write("rows.csv", text)
    layer = "phase.dots.layer[0].correlation='= corr'"
    simulate("conditions='rows.csv'", "draws.side='= choice(-1, 1)'", layer, *more)


@pytest.mark.parametrize(
    "design", [["factors={size=[1, 2, 4]}"], ["factors={}", "repeats=1", STAIRS, "procedure.min_trials=40"]]
)
def test_the_rows_of_a_table_are_fitted_apart_as_factors_are(design):
    from_table("label,corr\nfull,1\nhalf,0.5\n", *design)
    assert groups() == ["corr = 0.5", "corr = 1"]
    assert groups("--by", "label") == ["label = full", "label = half"]
    assert groups("--set", "analysis.by=[]") == [""]


def test_a_column_that_only_restates_x_makes_no_groups():
    rows = [f"{size},{'small' if size < 3 else 'large'},{corr}\n" for size in (1, 2, 4) for corr in (1, 0.5)]
    from_table("size,label,corr\n" + "".join(rows), "factors={}")
    assert groups() == ["corr = 0.5", "corr = 1"]


def test_a_lone_control_row_leaves_the_other_groups_apart():
    rows = [f"{size},{corr}\n" for size in (1, 2, 4) for corr in (1, 0.5)]
    from_table("size,corr\n" + "".join(rows) + "4,0\n", "factors={}")
    assert groups() == ["corr = 0.5", "corr = 1"]


def test_a_new_x_chooses_the_groups_afresh():
    simulate("analysis={x='side', by=['size']}")
    assert groups("--x", "size") == ["side = -1", "side = 1"]


def test_two_intervals_give_one_sigma_for_all_and_one_for_each_group():
    panum("simulate", "convergence-two-intervals", "--model", "bayes-distance", "--db", "s.db")
    fits = panum_json("fit", "s.db")["observers"][0]["fits"]
    assert [fit["condition"] for fit in fits] == ["all trials", "ratio = 1.25", "ratio = 1.5"]


def test_a_column_with_too_many_values_is_pooled_and_named():
    from_table("corr\n" + "".join(f"{i / 50}\n" for i in range(50)), "factors={size=[1, 2, 4]}", "repeats=1")
    assert groups() == [""] and "this pools over corr" in panum("fit", "s.db")


def test_naming_x_pools_nothing():
    simulate("analysis.x='size'")
    assert groups() == ["side = -1", "side = 1"]


def test_the_tracks_of_a_log_staircase_are_fitted_together_in_logarithms():
    design = ["factors={track=[1, 2]}", "draws.side='= choice(-1, 1)'", "repeats=1"]
    simulate(*design, STAIRS, "procedure.min_trials=30")
    assert groups() == [""]
    assert "width_ln" in panum("fit", "s.db")
    assert "width_ln" not in panum("fit", "s.db", "--set", "analysis.log_x=false")


def test_sessions_stored_with_two_analyses_can_be_given_one():
    simulate()
    simulate("analysis.by=[]")
    compare = ["compare", "s.db", "--model", ORACLE, "--out", "r.html"]
    assert "by [side]) and (" in panum(*compare, status=2)
    notices = " ".join(panum_json(*compare, "--by", "side")["notices"])
    assert "differs in: --set analysis.by=[]" in notices and "The analysis was changed" in notices
    assert "only analysis.KEY" in panum(*compare, "--set", "repeats=3", status=2)
    assert 'did you mean "side"' in panum(*compare, "--by", "sid", status=2)


def test_sessions_are_listed_told_apart_and_left_out():
    simulate(observers=2)
    panum("simulate", "convergence-distance", "--model", "bayes-distance", "--db", "s.db")
    first, second, third = panum_json("list", "s.db")["sessions"]
    assert (first["experiment"], first["trials"], first["finished"]) == ("dots.toml", 120, True)
    assert f"{second['session']}, dots.toml" in panum("fit", "s.db")
    kept = panum_json("fit", "s.db", "--experiment", "dots", "--exclude", first["session"])["observers"]
    assert [each["session"] for each in kept] == [second["session"]]
    assert len(panum_json("fit", "s.db", "--exclude", ORACLE)["observers"]) == 1
    assert "unknown observer" in panum("fit", "s.db", "--exclude", "P99", status=2)
    assert third["experiment"] in panum("fit", "s.db", "--experiment", "convergence-distanc", status=2)


def test_an_export_can_be_fitted_again_without_its_practice():
    simulate("practice=7", "analysis.by=[]")
    panum("export", "s.db", "--out", "tables")
    again = panum_json(
        "fit", "--table", "tables/trials.csv", "--x", "size", "--successes", "correct", "--guess", 0.5
    )
    assert again["threshold"] == panum_json("fit", "s.db")["observers"][0]["fits"][0]["threshold"]
    assert any("left out 7 rows" in warning for warning in again["warnings"])


def test_the_methods_give_the_stimulus_and_the_design():
    simulate()
    panum("compare", "s.db", "--model", ORACLE, "--out", "r.html")
    report = Path("r.html").read_text()
    for words in ("dots_per_deg2 = 30", "target_deg = 2", "side (-1, 1) by size (1, 2, 4)", "far or near"):
        assert words in report


def test_check_warns_when_the_stimulus_ignores_the_design():
    def warnings(*assignments):
        return panum_json("check", write("dots.toml", DOTS), "--no-audit", *sets(*assignments))["warnings"]

    disparity = "phase.dots.layer[0].target_disparity_arcmin"
    assert warnings() == warnings("draws.signed='= side * size'", f"{disparity}='= signed'") == []
    assert warnings(f"{disparity}='= side * 4'") == ["nothing that is shown depends on size"]
    assert "the right answer depends on side" in warnings(f"{disparity}='= size'")[-1]
    assert "the file dots.toml" in panum("check", "dots", status=2)


def test_the_shipped_stereoacuity_recovers_a_known_threshold():
    model = "psychometric:threshold=0.3,width=2"
    panum(
        "simulate",
        "stereoacuity",
        *sets("procedure.trials=400"),
        "--model",
        model,
        "--observers",
        10,
        "--db",
        "s.db",
    )
    thresholds = [observer["fits"][0]["threshold"] for observer in panum_json("fit", "s.db")["observers"]]
    # One fit has an SD of about 7%, so the mean of ten is good to 2%.
    assert sum(thresholds) / 10 == pytest.approx(0.3, rel=0.07)


def test_a_name_that_x_is_worked_out_from_makes_no_group():
    design = sets("repeats=40", "draws.signed='= side * size'", "analysis={x='signed', option='near'}")
    shown = sets("phase.dots.layer[0].target_disparity_arcmin='= signed'")
    panum(
        "simulate", write("e.toml", DOTS), *design, *shown, "--model", "psychometric:width=5", "--db", "s.db"
    )
    [fit] = panum_json("fit", "s.db")["observers"][0]["fits"]
    assert fit["condition"] == "" and fit["threshold_ci95"][0] < 1 < fit["threshold_ci95"][1]
