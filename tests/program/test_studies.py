"""The shipped studies, each done by a scripted observer whose parameters `fit` must recover.

Phases are shortened, and there are fewer trials. The files are otherwise as they are shipped.
"""

import collections
import time
from pathlib import Path

import numpy as np
import pytest
from lab import ROOT, SLOW, column, panum, panum_json, rig, rows_of, sets, sql, until
from robot import LEFT_BUTTON, Robot, TriggerBox, look, tracker_table
from scipy.stats import norm

WIDTH, HEIGHT, PX_PER_DEG = 1200, 400, 28
QUICK = ("checks=[]", "gap_ms=0", "closing_ms=0")


@pytest.fixture
def robot(desktop):
    rig(width=WIDTH, height=HEIGHT)
    screen = desktop(WIDTH, HEIGHT)
    screen.env["SDL_AUDIODRIVER"] = "dummy"
    return Robot(screen)


def run(robot, name, act, *changes, more=(), between=("space",), **options):
    sitting = robot.desktop.run(name, "--seed", 1, *sets(*QUICK, *changes), *more, **options)
    return robot.play(sitting, act, between)


def report(*options):
    """The group's rows, once the figures have been drawn."""
    found = panum_json("fit", "p.db", *options, "--out", "r.html", "--overwrite")
    assert all(Path(f"r_figures/{name}.pdf").stat().st_size > 1000 for name in ("summary", "data"))
    return found["group"]


def drawn(name):
    return Path(f"r_figures/{name}.svg").read_text()


def wait_for_stimulus(robot, *keys):
    """In the left eye's middle, clear of a fixation cross."""
    patch = robot.view(WIDTH, HEIGHT)[HEIGHT // 2 + 10 : HEIGHT // 2 + 45, WIDTH // 4 - 40 : WIDTH // 4 + 40]
    until(lambda: np.ptp(patch) > 6 or robot.hand.press(*keys))
    return time.monotonic()


def set_by_mouse(robot, trial, wanted):
    task = trial.spec["task"]["values"]
    wait_for_stimulus(robot)
    time.sleep(0.05)
    robot.hand.move_by(0, (wanted - task["start"]) / task["step"] / task["mouse_steps_per_deg"] * PX_PER_DEG)
    time.sleep(0.05)
    robot.hand.press(LEFT_BUTTON)
    trial.wait_until_over(10)


def choose(robot, trial, keys, level, threshold, sd):
    """A cumulative Gaussian that is 75% right at the threshold."""
    is_right = robot.chance.random() < 0.5 + 0.5 * norm.cdf(level, threshold, sd)
    [wrong] = set(keys) - {trial.answer}
    trial.press("space", keys[trial.answer if is_right else wrong])


def test_phase_combination_gives_the_balance_point(robot):
    def act(trial):
        weight = (trial["right_over_left"] / 1.5) ** 2
        phase_deg = np.degrees(np.arctan((1 - weight) / (1 + weight) * np.tan(np.radians(22.5))))
        set_by_mouse(robot, trial, trial["left_eye_shift"] * phase_deg + 3 + robot.chance.normal(0, 1))

    run(robot, "phase-combination", act, "repeats=2", "phase.pause.duration_ms=0")
    [fitted] = report()
    assert fitted["balance"] == pytest.approx(1.5, rel=0.1) and fitted["exponent"] == pytest.approx(
        2, rel=0.15
    )
    assert "perceived phase (deg)" in drawn("data") and "balance 1." in drawn("data")


def test_dichoptic_masking_gives_thresholds_against_the_pedestal(robot):
    thresholds_db = {(0, "same eye"): -4, (20, "same eye"): 8, (0, "other eye"): 4, (20, "other eye"): 20}

    def act(trial):
        threshold_db = thresholds_db[trial["pedestal_db"], trial["pedestal_in"]]
        choose(robot, trial, {"first": "Left", "second": "Right"}, trial["target_db"], threshold_db, 1)

    brief = [f"phase.{name}.duration_ms=17" for name in ("first", "between", "second")]
    design = ("factors.pedestal_db=[0, 20]", "procedure.min_reversals=8", "practice=1", "feedback='practice'")
    run(robot, "dichoptic-masking", act, *brief, *design)
    fitted = {(row["pedestal_db"], row["pedestal_in"]): row["threshold"] for row in report()}
    assert fitted == pytest.approx(thresholds_db, abs=3)
    assert "threshold target contrast (dB re 1%)" in drawn("summary")
    tones = collections.Counter(column("p.db", "SELECT detail FROM event WHERE kind = 'tone'"))
    [(trials,)] = sql("p.db", "SELECT count(*) FROM results")
    assert tones["first"] == tones["second"] == trials and tones["correct"] + tones["wrong"] == 1


def test_breaking_suppression_gives_median_times(robot):
    times_s = {"upright": 0.4, "inverted": 0.8}

    def act(trial):
        time.sleep(wait_for_stimulus(robot) + times_s[trial["way_up"]] - time.monotonic())
        robot.hand.press(trial["side"].title())
        trial.wait_until_over(10)

    run(robot, "breaking-suppression", act, "repeats=3", more=("--about", "dominant_eye=Left"))
    assert {row["way_up"]: row["median"] for row in report()} == pytest.approx(times_s, abs=0.08)
    assert "median time to break through (s)" in drawn("summary")


def test_rivalry_gives_the_distribution_of_durations_and_replay_is_scored(robot):
    table = rows_of(ROOT / "paradigms/library/materials/rivalry-replay.csv")
    keys, meant_s = {"leftward": "Left", "rightward": "Right"}, robot.chance.gamma(5, 0.1, 100)

    def act(trial):
        at_s = wait_for_stimulus(robot, "space")
        if trial["stimulus"] == "replay":
            at_s += 0.4
            periods = [(keys[row["seen"]], float(row["duration_s"])) for row in table]
        else:
            periods = zip(["Left", "Right"] * 50, meant_s, strict=True)
        for key, duration_s in periods:
            trial.wait_until_over(at_s - time.monotonic())
            robot.hand.hold(key, True)
            at_s += duration_s
            trial.wait_until_over(at_s - time.monotonic())
            robot.hand.hold(key, False)
            if trial.is_over():
                return

    run(robot, "rivalry-replay", act, "repeats=1", "phase.view.duration_ms=15000")
    [fitted] = [row for row in report() if row["stimulus"] == "rivalry"]
    given_s = meant_s[: int(fitted["periods"])]
    assert len(given_s) > 20 and fitted["mean_duration_s"] == pytest.approx(given_s.mean(), rel=0.06)
    assert fitted["mean_duration_s_low"] < 0.5 < fitted["mean_duration_s_high"]
    assert fitted["shape_low"] < 5 < fitted["shape_high"]
    assert "dominance duration (s)" in drawn("data")
    scores = "SELECT measures ->> 'replay_score', measures ->> 'replay_score_lag_ms' FROM results"
    [(score, lag_ms)] = [row for row in sql("p.db", scores) if row[0] is not None]
    assert score > 0.95 and lag_ms == pytest.approx(400, abs=80)
    by_percept = report("--by", "percept", "--where", "stimulus == 'rivalry'")
    assert [row["percept"] for row in by_percept] == ["leftward", "rightward"]


def test_motion_in_depth_gives_coherence_thresholds(robot):
    thresholds = {"disparity": 0.12, "velocity": 0.4}

    def act(trial):
        level, threshold = np.log([trial["coherence"], thresholds[trial["cue"]]])
        choose(robot, trial, {"away": "Up", "towards": "Down"}, level, threshold, 0.1)

    run(robot, "motion-in-depth", act, "phase.move.duration_ms=34", "practice.trials=0")
    assert {row["cue"]: row["threshold"] for row in report()} == pytest.approx(thresholds, rel=0.25)
    assert "threshold coherence" in drawn("summary")


def test_the_pulfrich_effect_gives_the_delay_that_cancels_a_filter(robot):
    def act(trial):
        lead_ms = trial["left_delay_ms"] - 25 * trial["filter_density"] + robot.chance.normal(0, 3)
        trial.press("space", "Left" if lead_ms > 0 else "Right")

    run(robot, "pulfrich", act, "phase.swing.duration_ms=17", "repeats=5", "factors.filter_density=[0, 0.6]")
    assert {row["filter_density"]: row["pse"] for row in report()} == pytest.approx({0: 0, 0.6: 15}, abs=3.5)
    assert "PSE in delay of the left eye (ms)" in drawn("summary")


def test_johnstons_cylinder_gives_the_circular_setting_against_distance(robot):
    def act(trial):
        set_by_mouse(robot, trial, trial["distance_cm"] / 55 + robot.chance.normal(0, 0.02))

    run(robot, "johnston-cylinder", act, "repeats=3")
    fitted = {row["distance_cm"]: row["mean"] for row in report()}
    assert fitted == pytest.approx({cm: cm / 55 for cm in (40, 55, 80)}, abs=0.04)
    assert "distance (cm)" in drawn("summary") and "depth over half-height" in drawn("summary")


def test_conflicting_slants_give_cue_weights(robot):
    def act(trial):
        by_disparity, by_texture = 35 + trial["conflict_deg"] / 2, 35 - trial["conflict_deg"] / 2
        set_by_mouse(robot, trial, 0.7 * by_disparity + 0.3 * by_texture + robot.chance.normal(0, 0.4))

    run(robot, "slant-cue-conflict", act, "repeats=2", "phase.standard.duration_ms=0")
    assert report()[0]["disparity_weight"] == pytest.approx(0.7, abs=0.04)
    assert "disparity weight" in drawn("summary")


def test_tracking_in_depth_gives_the_lag_of_a_hand_that_follows_the_screen(robot):
    lags_s = {0.1: 0.35, 0.8: 0.15}
    row = robot.view(WIDTH, HEIGHT)[HEIGHT // 2 + 12]

    def disparity_arcmin():
        light = (row.reshape(2, -1)[:, WIDTH // 4 - 30 : WIDTH // 4 + 30] / 255) ** 2.2 - 0.5
        light[light < 0.012] = 0
        if light.sum(axis=1).min() == 0:
            return 0
        left_px, right_px = light @ np.arange(60) / light.sum(axis=1)
        return 60 * (left_px - right_px) / PX_PER_DEG

    def act(trial):
        seen = collections.deque()
        until(lambda: row[WIDTH // 4 - 30 : WIDTH // 4 + 30].max() > 191 or robot.hand.press(LEFT_BUTTON))
        while not trial.is_over():
            seen.append((time.monotonic() + lags_s[trial["contrast"]], disparity_arcmin()))
            while seen[0][0] < time.monotonic() and len(seen) > 1:
                robot.hand.move_to(WIDTH / 2, HEIGHT / 2 + seen.popleft()[1] / 6 * PX_PER_DEG)
            time.sleep(0.004)

    run(robot, "depth-tracking", act, "repeats=1", "phase.track.duration_ms=7000")
    fitted = {row["contrast"]: row["lag_ms"] / 1000 for row in report()}
    assert fitted == pytest.approx(lags_s, abs=0.05)
    assert "lag (ms)" in drawn("data") and "correlation of velocities" in drawn("data")


def test_fixation_control_repeats_broken_trials_and_each_onset_has_its_trigger(robot):
    box = TriggerBox()
    rig(width=WIDTH, height=HEIGHT, more=tracker_table() + box.TABLE)

    def act(trial):
        if trial.key[1] % 20 == 3:
            wait_for_stimulus(robot)
            look(3, 0)
            trial.wait_until_over(10)
            look(0, 0)
        else:
            choose(robot, trial, {"far": "Up", "near": "Down"}, np.log2(trial["disparity_arcmin"]), 0, 0.5)

    brief = ("phase.fixate.hold_ms=0", "phase.dots.duration_ms=5000", "phase.dots.until='= answered'")
    run(robot, "fixation-triggers", act, "repeats=8", *brief)
    assert report()[0]["threshold"] == pytest.approx(1, rel=0.45)
    attempts = sql("p.db", "SELECT status, factors ->> 'step', factors ->> 'side' FROM results ORDER BY seq")
    assert collections.Counter(status for status, *_ in attempts) == {"ok": 80, "aborted": 5}
    codes = [10 * step + (1 if side == "near" else 2) for _, step, side in attempts]
    until(lambda: len(box.codes) == len(codes))
    assert box.codes == codes
    assert [int(line) for line in Path("marks.txt").read_text().split("\n") if line.isdigit()] == codes


def test_adaptation_over_two_days_uses_each_persons_own_threshold_and_shows_the_shift(robot):
    def screen(trial):
        choose(robot, trial, {"far": "Up", "near": "Down"}, trial["level_db"], 0, 1.5)

    run(
        robot, "stereoacuity", screen, "phase.dots.duration_ms=17", "practice.trials=0", "procedure.trials=30"
    )
    threshold_arcmin = report()[0]["threshold"]

    def act(trial):
        depth = (
            trial["thresholds"] - (1.5 if trial["adaptor"] == "near" else -1.5) + robot.chance.normal(0, 0.5)
        )
        trial.press("Down" if depth > 0 else "Up", "4" if abs(depth) > 2 else "1")

    brief = ["phase.pause.duration_ms=0", "phase.test.duration_ms=17", "repeats=5", "rest_every=20"]
    brief.append("phase.adapt.duration_ms='= trials_since_break == 1 ? 100 : 17'")
    run(
        robot,
        "depth-aftereffect",
        act,
        *brief,
        more=("--about", "dominant_eye=left"),
        between=("space", "Return"),
    )
    assert "dominant_eye = left, as before" in run(
        robot, "depth-aftereffect", act, *brief, between=("space", "Return")
    )

    only = ("--experiment", "depth-aftereffect")
    assert {row["adaptor"]: row["pse"] for row in report(*only)} == pytest.approx(
        {"near": 1.5, "far": -1.5}, abs=0.7
    )
    sure = report(*only, "--y", "confidence_response", "--method", "mean", "--where", "visit == 1")
    assert sure[0]["thresholds"] == -4 and sure[0]["mean"] == 4 and sure[4]["mean"] < 2
    panum("export", "p.db", "--out", "out")
    trials = [row for row in rows_of("out/trials.csv") if row["experiment"] == "depth-aftereffect.toml"]
    assert [row["visit"] for row in trials] == ["1"] * 35 + ["2"] * 35
    assert [int(row["trials_since_break"]) for row in trials[:35]] == [*range(1, 21), *range(1, 16)]
    assert {float(row["threshold_arcmin"]) for row in trials} == {threshold_arcmin}
    largest = "SELECT max(spec ->> '$.phases[2].layers[0].values.target_disparity_arcmin') FROM trial"
    assert column("p.db", largest) == pytest.approx([4 * threshold_arcmin])


@SLOW
def test_twelve_participants_give_a_threshold_against_eccentricity(robot):
    offsets_db = robot.chance.normal(0, 2, 12)
    changes = ("phase.dots.duration_ms=17", "practice.trials=0", "factors.eccentricity_deg=[2.5, 8]")
    for person, trials in [*[(person, 18) for person in range(11)], (11, 9), (11, 9)]:

        def act(trial, person=person):
            threshold_db = 1.5 * trial["eccentricity_deg"] + offsets_db[person]
            choose(robot, trial, {"far": "Up", "near": "Down"}, trial["level_db"], threshold_db, 1.5)

        about = ("--about", "consent=yes", "--about", f"age={20 + person}")
        run(
            robot,
            "stereo-eccentricity",
            act,
            *changes,
            f"procedure.trials={trials}",
            f"seed={len(robot.desktop.sittings)}",
            more=about,
            participant=f"P{person + 1}",
        )
    group = report()
    assert all(row["n"] >= 10 for row in group)
    fitted_db = [20 * np.log10(row["threshold"]) for row in group]
    assert fitted_db == pytest.approx(1.5 * np.array([2.5, 8]) + offsets_db.mean(), abs=2)
    assert (
        "individuals" in drawn("summary")
        and len({row["observer"] for row in rows_of("r_figures/fits.csv")}) == 12
    )
    assert max(row["n"] for row in report("--where", "age < 23")) == 3
