"""Stored times against the virtual monitor's log. Nothing here depends on how fast the machine is."""

import signal
import time
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from displays import VirtualMonitor, Weston
from lab import column, panum, preview, rig, rows_of, sets, sql, until, write

# Each phase has a grey level of its own, by which the log tells them apart.
LEVELS = {"cue": 51, "flash": 255, "gap": 102, "mask": 204, "blank": 102}
DURATIONS_MS = {"cue": 70, "flash": 35, "gap": 50, "mask": 100}
MASKED = """
checks = []
repeats = 8
background = 0.4
task = { type = "choice", phase = "flash", keys = { f = "F", j = "J" } }
[[phase]]
name = "cue"
duration_ms = 70
layer = [{ type = "bar", width_arcmin = 90, luminance = 0.2 }]
[[phase]]
name = "flash"
duration_ms = 35
layer = [{ type = "bar", width_arcmin = 90, luminance = 1 }]
[[phase]]
name = "gap"
duration_ms = 50
[[phase]]
name = "mask"
duration_ms = 100
layer = [{ type = "bar", width_arcmin = 90, luminance = 0.8, x_deg = "= t" }]
"""
PLAIN = "gamma = 1\ndither = false\nmax_repeats = 0\n"


def fact(name):
    return column("p.db", "SELECT value ->> '$' FROM fact WHERE about = 'sitting' AND name = ?", name)[0]


def seen_by_each_eye(monitor, mode):
    """From the log alone: which output each eye has, and the times and levels of its images."""
    first = monitor.shown()
    if mode == "frame-sequential":
        return [(0, first.us[first.blue_px == px], first.middle[first.blue_px == px]) for px in (80, 240)]
    if mode == "side-by-side":
        return [(0, first.us, first.left), (0, first.us, first.right)]
    return [(output, monitor.shown(output).us, monitor.shown(output).middle) for output in (0, 1)]


def check_against_log(monitor, mode, hz):
    """Returns each stored time's error in microseconds, and how many planted drops fell within trials."""
    frame_hz = hz / 2 if mode == "frame-sequential" else hz
    zero_us, errors_us, caught = fact("clock_zero_us"), [], 0
    eyes = seen_by_each_eye(monitor, mode)
    for seq, status in sql("p.db", "SELECT seq, status FROM results"):
        query = """SELECT phase, left_us, right_us, left_missed, right_missed, lag_us FROM frame
            WHERE seq = ? ORDER BY n"""
        phases, *columns = zip(*sql("p.db", query, seq), strict=True)
        stored_us, missed, lag_us = (
            zero_us + np.array(columns[:2]),
            np.array(columns[2:4]),
            np.array(columns[4]),
        )
        assert (lag_us == stored_us[1] - stored_us[0]).all()
        for name, frames in groupby(phases[:-1]):
            assert len(list(frames)) == round(DURATIONS_MS[name] * frame_hz / 1000)
        overran = False
        for eye, (output, shown_us, levels) in enumerate(eyes):
            at = np.abs(shown_us - stored_us[eye][:, None]).argmin(axis=1)
            errors_us += list(stored_us[eye] - shown_us[at])
            assert list(levels[at]) == [LEVELS[name] for name in phases]
            assert levels[at[0] - 1] == LEVELS["blank"], "the trial began before its stored onset"
            starts = at[[phases.index(name) for name in LEVELS]]
            assert (levels[starts - 1] != levels[starts]).all(), "a phase began before its stored onset"
            asked = np.round(np.array(list(DURATIONS_MS.values())) * frame_hz / 1000)
            # When the eyes take turns, a phase runs from its first left image to the next phase's.
            if eye == 0 or mode != "frame-sequential":
                overran |= bool(np.abs(np.diff(shown_us[starts]) * frame_hz / 1e6 - asked).max() > 0.01)
            for drop_us in monitor.drops_us(output):
                if stored_us[eye, 0] < drop_us < stored_us[eye, -1] - 1:
                    # Whichever image came next on that output is the one that was held back.
                    its_eyes = [e for e in (0, 1) if eyes[e][0] == output]
                    later = np.where(stored_us[its_eyes] > drop_us + 1, stored_us[its_eyes], np.inf)
                    assert missed[its_eyes].flat[later.argmin()] > 0
                    caught += 1
        marks = column("p.db", "SELECT detail FROM event WHERE seq = ? AND kind = 'late_frames'", seq)
        assert (status, bool(marks)) == (("bad_timing", True) if overran else ("ok", False))
    return np.array(errors_us), caught


def answer_slowly(sitting, meanwhile=lambda: None):
    def has_ended():
        time.sleep(0.037)
        meanwhile()
        sitting.desktop.press("f")
        return sitting.process.poll() is not None

    until(has_ended, 120)
    return sitting.finish()


@pytest.mark.parametrize("hz", [60, 120, 144])
@pytest.mark.parametrize("mode", ["side-by-side", "two-monitors", "frame-sequential"])
def test_stored_onsets_lengths_and_drops_are_those_of_the_monitors_log(desktop, mode, hz):
    outputs = 2 if mode == "two-monitors" else 1
    # A real monitor is never quite at its nominal rate.
    true_hz = hz * 1.0002
    monitor = desktop(
        320, 160, VirtualMonitor, hz=true_hz, outputs=outputs, lag_ms=2, other_clock=int(hz == 144)
    )
    rig(mode, 320, 160, PLAIN, hz=hz)
    sitting = monitor.run(write("masked.toml", MASKED))
    chance = np.random.default_rng(hz)
    answer_slowly(
        sitting, lambda: chance.random() < 0.12 and monitor.send(f"drop {chance.integers(outputs)} 1 1")
    )

    errors_us, caught = check_against_log(monitor, mode, true_hz)
    assert np.abs(errors_us).max() < 200
    assert caught >= 1
    assert sql("p.db", "SELECT clock_source, overrides FROM sitting") == [("wp_presentation", "")]
    query = """SELECT min(shown_us) + 1e6 * rt_s FROM frame JOIN results USING (seq)
        WHERE phase = 'flash' GROUP BY seq"""
    answers_us, keys_us = fact("clock_zero_us") + np.array(column("p.db", query)), monitor.keys_us()
    delays_us = answers_us - keys_us[np.searchsorted(keys_us, answers_us + 1) - 1]
    # A busy machine may stamp any one key late, so the spread is left to the benchmark.
    assert -1 < delays_us.min() < 500
    if mode == "two-monitors":
        lags_us = np.array(column("p.db", "SELECT lag_us FROM frame"))
        assert np.abs((lags_us - 2000 + 100) % (1e6 / true_hz) - 100).max() < 20


@pytest.mark.parametrize("lag_ms", [0, 5, 15])
def test_two_monitors_out_of_step_keep_the_full_rate_and_the_shorter_lag(desktop, lag_ms):
    monitor = desktop(320, 160, VirtualMonitor, outputs=2, lag_ms=lag_ms)
    rig("side-by-side", 640, 160, PLAIN + "arm_deg = 1")
    answer_slowly(monitor.run(write("masked.toml", MASKED), *sets("repeats=4")))
    check_against_log(monitor, "two-monitors", 60)
    shorter_ms = lag_ms if lag_ms < 8 else lag_ms - 1000 / 60
    assert np.median(column("p.db", "SELECT lag_us FROM frame")) == pytest.approx(1000 * shorter_ms, abs=2)
    panum("fit", "p.db", "--out", "report.html")
    page = Path("report.html").read_text()
    assert "Wayland: 2 windows on" in page and "wp_presentation" in page and f"{shorter_ms:.1f}" in page
    panum("export", "p.db", "--out", "out")
    assert {"left_us", "right_us", "lag_us", "right_missed"} < set(rows_of("out/frames.csv")[0])


def test_a_delay_between_trials_never_lets_the_wrong_monitor_lead(desktop):
    monitor = desktop(320, 160, VirtualMonitor, outputs=2, lag_ms=5)
    rig("two-monitors", 320, 160, PLAIN)
    changes = sets("repeats=20", "phase=[{name='flash', duration_ms=35, layer=[{type='bar'}]}]")
    sitting = monitor.run(write("masked.toml", MASKED), *changes)
    for trial in range(1, 20):
        time.sleep(0.12)
        monitor.press("f")
        time.sleep(0.002)
        sitting.process.send_signal(signal.SIGSTOP)
        time.sleep(0.0015 * trial)
        sitting.process.send_signal(signal.SIGCONT)
    answer_slowly(sitting)
    # A stall, planted or not, can still fall between the frame that finds the gap and the first of the trial.
    assert np.mean(np.array(column("p.db", "SELECT lag_us FROM frame WHERE n = 0")) == 5000) > 0.8


def test_with_shutter_glasses_a_drop_counts_in_a_still_picture_that_waits(desktop):
    monitor = desktop(320, 160, VirtualMonitor, hz=120)
    rig("frame-sequential", 320, 160, PLAIN, hz=120)
    phase = "{name='flash', allowed_late_ms=0, layer=[{type='bar', width_arcmin=90}]}"
    sitting = monitor.run(write("masked.toml", MASKED), *sets("repeats=1", f"phase=[{phase}]"))
    until(lambda: (monitor.shown().middle == 255).sum() > 4)
    monitor.send("drop 0 1 1")
    until(lambda: len(monitor.drops_us()))
    answer_slowly(sitting)
    assert column("p.db", "SELECT status FROM results") == ["bad_timing"]


def test_a_still_picture_that_is_covered_interrupts_its_trial_and_a_rate_that_is_a_little_out_is_told(
    desktop,
):
    monitor = desktop(320, 160, VirtualMonitor, hz=59.6)
    rig("side-by-side", 320, 160, PLAIN)
    changes = sets("repeats=1", "phase=[{name='flash', layer=[{type='bar', width_arcmin=90}]}]")
    sitting = monitor.run(write("masked.toml", MASKED), *changes)
    assert "Set refresh_hz = 59.60" in sitting.output
    until(lambda: 255 in monitor.shown().left)
    monitor.send("cover 0 1")
    sitting.wait_for("paused")
    monitor.send("cover 0 0")
    sitting.finish("space", "f")
    assert column("p.db", "SELECT status FROM results") == ["interrupted", "ok"]


def test_shutter_glasses_get_each_eye_on_its_own_refreshes_through_messages_pauses_and_drops(desktop):
    monitor = desktop(320, 160, VirtualMonitor, hz=120)
    rig("frame-sequential", 320, 160, PLAIN, hz=120)
    sitting = monitor.run(
        write("masked.toml", MASKED), *sets("instructions=['Go']", "repeats=3", "rest_every=2")
    )
    first = len(monitor.shown().us)
    monitor.send("drop 0 5 31")
    sitting.answer("space", "f", until_output="trial 1 of")
    sitting.type("pause")
    sitting.wait_for("paused")
    paused_at = len(monitor.shown().us)
    until(lambda: len(monitor.shown().us) > paused_at + 200)
    sitting.finish("space", "f")

    shown = monitor.shown()
    is_left, refresh = shown.blue_px[first:] == 80, shown.refresh[first:]
    assert set(shown.blue_px[first:]) == {80, 240} and (is_left[1:] != is_left[:-1]).all()
    # An image that a missed refresh puts on the other eye's refresh is held for a second one.
    parity = (refresh + is_left) % 2
    astray = np.flatnonzero(parity != np.median(parity))
    assert len(astray) >= 5 and (np.diff(refresh, append=10**9)[astray] >= 2).all()


def test_a_long_phase_survives_a_drop_unless_it_allows_none(desktop):
    monitor = desktop(320, 160, VirtualMonitor)
    rig("side-by-side", 320, 160, PLAIN)
    phase = "{name='rivalry', duration_ms=4000, layer=[{type='bar', width_arcmin=90, luminance=1}]"
    for participant, more, allowed_ms in (
        ("P1", "}", 20),
        ("P2", ", allowed_late_ms=0}", 0),
        ("P3", ", allowed_late_ms=3000}", 3000),
    ):
        since = len(monitor.shown().us)
        changes = sets(f"phase=[{phase}{more}]", "repeats=1", "task.phase='rivalry'")
        sitting = monitor.run(write("masked.toml", MASKED), *changes, participant=participant)
        until(lambda since=since: 255 in monitor.shown().left[since:])
        monitor.send("drop 0 1 1")
        output = answer_slowly(sitting)
        shown = monitor.shown()
        lit = since + np.flatnonzero(shown.left[since:] == 255)
        late_ms = (shown.us[lit[-1] + 1] - shown.us[lit[0]]) / 1000 - 4000
        [status] = column("p.db", "SELECT status FROM results WHERE observer = ?", participant)
        assert late_ms > 16 and status == ("ok" if late_ms < allowed_ms else "bad_timing")
        query = """SELECT value ->> '$' FROM fact JOIN session ON id = session
            WHERE name = 'late_ms' AND observer = ?"""
        assert column("p.db", query, participant) == [pytest.approx(late_ms, abs=0.01)]
        assert (f"rivalry lasted {late_ms:.1f} ms too long" in output) == (status == "bad_timing")


@pytest.mark.parametrize(
    "fault, words",
    [
        ("no_presentation", "does not say when frames are shown"),
        ("estimated_times", "times are estimates"),
        ("variable_refresh", "variable refresh rate"),
    ],
)
def test_a_compositor_that_cannot_be_trusted_is_refused_or_its_fault_is_stored(desktop, fault, words):
    monitor = desktop(320, 160, VirtualMonitor, **{fault: 1})
    rig("side-by-side", 320, 160, PLAIN)
    assert words in monitor.run(write("masked.toml", MASKED)).finish(status=2)
    assert not Path("p.db").exists()
    answer_slowly(monitor.run("masked.toml", "--unverified-timing", *sets("repeats=2")))
    assert column("p.db", "SELECT overrides FROM sitting") == ["unverified-timing"]
    assert fact("timing_problem")
    verdict = panum("rig", "test", "rig.toml", "--seconds", 0.4, status=1, env=monitor.env)
    assert "NOT FIT" in verdict and "NOT FIT" in Path("rig-test.html").read_text()


def test_rig_test_counts_each_eyes_drops_and_writes_a_page(desktop):
    monitor = desktop(320, 160, VirtualMonitor, outputs=2)
    rig("two-monitors", 320, 160, name="<b>.toml")
    sitting = monitor.start("rig", "test", "<b>.toml", "--seconds", 3, "--out", "test.html", ready=None)
    monitor.send("drop 0 1000 40")
    verdict = sitting.finish(status=1)
    assert "NOT FIT" in verdict and "Wayland: 2 windows" in verdict
    page = Path("test.html").read_text()
    assert all(
        words in page
        for words in ("NOT FIT", "llvmpipe", "Mesa", "wp_presentation", "Right eye, still", "&lt;b&gt;")
    )
    plotted = rows_of("test_figures/frame_intervals.csv")
    left = [float(row["y"]) for row in plotted if row["title"] == "Left eye, still texture"]
    logged = ",".join(map(str, np.diff(monitor.shown().refresh)))
    assert len(left) == 90 and max(left) > 33
    assert ",".join(str(round(ms * 0.06)) for ms in left) in logged


def test_a_covered_window_pauses_the_run_and_a_dead_compositor_ends_it_with_nothing_lost(desktop):
    monitor = desktop(320, 160, VirtualMonitor)
    rig("side-by-side", 320, 160, PLAIN)
    sitting = monitor.run(write("masked.toml", MASKED), *sets("repeats=50"))
    sitting.answer("f", until_output="trial 1 of")
    monitor.send("cover 0 1")
    sitting.answer("f", until_output="paused")
    monitor.send("cover 0 0")
    sitting.answer("space", "f", until_output="trial 3 of")
    monitor.server.kill()
    sitting.finish(status=1)
    statuses = column("p.db", "SELECT status FROM results")
    assert "interrupted" in statuses[1:3] and statuses.count("ok") + statuses.count("bad_timing") >= 3


@pytest.mark.parametrize("kind", [VirtualMonitor, Weston])
def test_wayland_gets_the_models_pixels_and_typed_numbers(desktop, kind):
    screen = desktop(800, 600, kind)
    rig(more="gamma = 1")
    experiment = """checks = []
        task = { type = "magnitude", min = 0, max = 99 }
        phase = [{ layer = [{ type = "dead_leaves", field_deg = 5, disparity_arcmin = 9 }] }]"""
    expected = 255 * np.hstack(preview(write("e.toml", experiment), "--rig", "rig.toml"))
    sitting = Weston.run(screen, "e.toml", "--unverified-timing")
    until(lambda: np.abs(screen.screenshot()[..., 1] - expected).max() <= 1)
    screen.press("4", "2", "Return")
    sitting.finish()
    assert column("p.db", "SELECT response FROM results") == ["42"]
    assert column("p.db", "SELECT clock_source FROM sitting") == ["wp_presentation"]


def test_stored_times_are_those_of_westons_own_timeline(desktop):
    screen = desktop(320, 160, Weston)
    rig("side-by-side", 320, 160, PLAIN)
    answer_slowly(screen.run(write("masked.toml", MASKED), *sets("repeats=3")))
    stored_us = fact("clock_zero_us") + np.array(column("p.db", "SELECT shown_us FROM frame"))
    until(lambda: screen.refreshes_us().max(initial=0) > stored_us.max() - 200)
    errors_us = np.abs(screen.refreshes_us() - stored_us[:, None]).min(axis=1)
    # Weston converts between two clocks for its log, and may be interrupted while it does.
    assert len(errors_us) == 48 and np.quantile(errors_us, 0.9) < 200
    assert fact("timing_problem").startswith("the compositor's times are estimates")


def test_xwayland_is_passed_over_and_is_not_trusted_if_it_is_forced(desktop):
    screen = desktop(800, 600, Weston)
    outer = screen.server
    screen.helpers.append(outer)
    screen.start_x("Xwayland")
    rig()
    native = panum("rig", "test", "rig.toml", "--seconds", 0.2, status=1, env=screen.env)
    assert "timing path" in native and " Wayland: 1 window" in native
    forced = panum(
        "rig", "test", "rig.toml", "--seconds", 0.2, status=1, env=screen.env | {"SDL_VIDEODRIVER": "x11"}
    )
    assert "goes through XWayland" in forced and "Unset SDL_VIDEODRIVER" in forced
