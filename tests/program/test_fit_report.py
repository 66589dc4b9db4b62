"""`fit --out`, on synthetic observers whose parameters are known."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from lab import panum, panum_json, reference_data, rows_of, write
from scipy import stats

LEVELS = (0.25, 0.5, 1, 2, 4, 8)
AS_CHOICES = (
    "--participant",
    "subject",
    "--response",
    "said",
    "--answer",
    "was",
    "--x",
    "size_arcmin",
    "--rt",
    "rt",
)


def observers(name, people, repeats=30, bias=0.0, seed=0):
    """Evidence is the signed size plus noise, which a mask doubles. A threshold is 0.6745 of its SD."""
    rng, rows = np.random.default_rng(seed), ["subject,mask,size_arcmin,was,said,rt"]
    for (person, sd), mask, size, side, _ in itertools.product(
        people.items(), ("off", "on"), LEVELS, (-1, 1), range(repeats)
    ):
        evidence = side * size + bias + sd * (2 if mask == "on" else 1) * rng.standard_normal()
        rt_s = (0.4 + 0.2 * (mask == "on")) * rng.lognormal(0, 0.3)
        was, said = ("near" if value > 0 else "far" for value in (side, evidence))
        rows.append(f"{person},{mask},{size},{was},{said},{rt_s:.4f}")
    return write(name, "\n".join(rows))


def imported(people, database="d.db", **more):
    panum(
        "import",
        observers(f"{database}.csv", people, **more),
        *AS_CHOICES,
        "--by",
        "mask",
        "--log-x",
        "--db",
        database,
    )
    return database


def report(*arguments):
    return panum_json("fit", *arguments, "--out", "r.html")


def test_two_days_of_a_group_give_thresholds_means_and_a_paired_contrast():
    people = {"A": 1.0, "B": 1.5, "C": 0.8, "D": 1.2}
    days = [imported(people, f"day{day}.db", seed=day) for day in (1, 2)]
    assert len(panum("fit", *days, "--out", "r.html").splitlines()) < 8
    fits = rows_of("r_figures/fits.csv")
    assert list(fits[0])[:5] == ["observer", "mask", "threshold", "threshold_low", "threshold_high"]
    thresholds = np.reshape([float(row["threshold"]) for row in fits], (4, 2))
    assert thresholds == pytest.approx(0.6745 * np.outer(list(people.values()), [1, 2]), rel=0.3)
    logs = np.log(thresholds)
    group = rows_of("r_figures/group.csv")
    assert [(row["n"], float(row["threshold"])) for row in group] == [
        ("4", pytest.approx(mean)) for mean in np.exp(logs.mean(0))
    ]
    [contrast] = rows_of("r_figures/contrasts.csv")
    test = stats.ttest_rel(logs[:, 1], logs[:, 0])
    assert float(contrast["p"]) == pytest.approx(test.pvalue)
    assert float(contrast["ratio_low"]) == pytest.approx(np.exp(test.confidence_interval().low))
    assert "threshold size (arcmin)" in Path("r_figures/summary.svg").read_text()
    assert "Holm" in Path("r.html").read_text() and Path("r_figures/data.pdf").exists()
    assert {(row["mask"], row["session"]) for row in report(*days, "--sessions-apart")["group"]} == set(
        itertools.product(("off", "on"), (1, 2))
    )


def test_bias_is_reported_apart_from_precision():
    fit = report(imported({"A": 1.2}, repeats=150, bias=2.0))["fits"][0]
    assert fit["threshold_low"] < 0.6745 * 1.2 < fit["threshold_high"] < 1.1
    assert fit["criterion_low"] < -2 / 1.2 < fit["criterion_high"]


def test_a_guesser_gets_no_threshold_and_leaves_the_mean_alone():
    found = report(imported({"A": 1.0, "B": 1e6}))
    assert [row["n"] for row in found["group"]] == [1, 1]
    assert all(row["threshold"] is None and "chance" in row["note"] for row in found["fits"][2:])


def test_d_prime_a_pse_a_median_and_a_curve_recover_the_observer():
    database = imported({"A": 1.0}, repeats=200, bias=0.5)
    at_one = next(row for row in report(database, "--method", "dprime")["fits"] if row["size_arcmin"] == 1)
    assert (at_one["d_prime"], at_one["criterion"]) == pytest.approx((2, -0.5), abs=0.3)

    medians = report(
        database, "--y", "1000 * rt_s", "--where", "correct", "--method", "median", "--x", "mask"
    )["fits"]
    rows = [row for row in rows_of("d.db.csv") if row["said"] == row["was"] and row["mask"] == "off"]
    assert medians[0]["median"] == pytest.approx(1000 * np.median([float(row["rt"]) for row in rows]))

    signed = [
        f"{row['mask']},{float(row['size_arcmin']) * (1 if row['was'] == 'near' else -1)},{row['said']}"
        for row in rows_of("d.db.csv")
    ]
    table = ("--table", write("signed.csv", "\n".join(["mask,d,said", *signed])), "--x", "d", "--by", "mask")
    for option, sign in (("near", 1), ("far", -1)):
        pse = report(*table, "--y", f"said == '{option}'", "--method", "pse")["fits"][0]
        assert pse["pse_low"] < -0.5 < pse["pse_high"] and pse["slope"] == pytest.approx(
            sign * stats.norm.pdf(0), rel=0.2
        )
    curve = report(*table, "--y", "said == 'near'", "--curve", "phi((x - mu) / sd)")["fits"][1]
    assert (curve["mu"], curve["sd"]) == pytest.approx((-0.5, 2), abs=0.25)


def test_one_trial_has_no_interval():
    [fit] = report("--table", write("t.csv", "setting\n3\n"), "--y", "setting")["fits"]
    assert (fit["mean"], fit["mean_low"]) == (3, None)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--y", "rt"), 'did you mean "rt_s"'),
        (("--y", "response"), "no number"),
        (("--y", "rt_s", "--method", "pse"), "0 or 1"),
        (("--where", "rt_s > 99"), "no trial"),
        (("--curve", "a * x", "--start", "b=1"), 'unknown parameter "b"'),
    ],
)
def test_an_analysis_that_cannot_be_done_is_refused_with_the_cause(arguments, words):
    assert words in panum("fit", imported({"A": 1.0}, repeats=2), *arguments, "--out", "r.html", status=2)


def test_a_dichoptic_mask_raises_real_thresholds_as_published():
    counts = reference_data("human/baker2024-dichoptic-masking/counts.csv")
    found = report(
        "--table", counts, "--x", "target_db", "--successes", "correct", "--trials", "trials", "--guess", 0.5
    )
    mean = {row["mask"]: row["threshold"] for row in found["group"] if row["target"] == "achromatic"}
    assert mean["achromatic"] - mean["none"] == pytest.approx(25.5, abs=1)


def test_real_display_modes_are_contrasted_in_one_command():
    trials = reference_data("human/konrad2016_depth_judgement.csv")
    found = report("--table", trials, "--successes", "correct", "--by", "display_mode")
    assert len(found["contrasts"]) == 10 and {contrast["n"] for contrast in found["contrasts"]} == {12}


def test_blank_trials_of_a_yes_no_task_are_the_foot_of_its_curve():
    rng = np.random.default_rng(0)
    rows = [
        f"{x},{'yes' if x else 'no'},{'yes' if x + rng.standard_normal() > 2 else 'no'}"
        for x in (0, 0, 1, 2, 3, 4, 5)
        for _ in range(80)
    ]
    panum(
        "import",
        write("t.csv", "\n".join(["level,was,said", *rows])),
        "--response",
        "said",
        "--answer",
        "was",
        "--x",
        "level",
        "--db",
        "d.db",
    )
    [fit] = report("d.db")["fits"]
    assert fit["threshold_low"] < 2 < fit["threshold_high"] < 2.4 and "false alarms" in fit["note"]


def test_a_curve_may_have_a_parameter_of_zero():
    write("t.csv", "level,y\n1,1\n1,3\n2,3\n2,5\n3,5\n3,7\n4,7\n4,9\n")
    [fit] = panum_json(
        "fit", "--table", "t.csv", "--x", "level", "--y", "y", "--curve", "a*x+b", "--out", "r.html"
    )["group"]
    assert (fit["a"], fit["b"]) == pytest.approx((2, 0), abs=1e-6) and fit["b_high"] > 1


def test_the_groups_interval_on_a_rate_stays_within_0_and_1():
    database = imported({"A": 0.4, "B": 2.5}, repeats=20)
    for arguments, name in ((("--method", "mean"), "proportion"), ((), "lapse")):
        group = panum_json("fit", database, *arguments, "--out", f"{name}.html")["group"]
        ends = [row[f"{name}_{end}"] for row in group for end in ("low", "high")]
        assert min(ends) == 0 and max(ends) <= 1
