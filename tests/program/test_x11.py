"""The X desktops that labs have: two outputs, two X screens, ten bits, and drivers with flip times."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from displays import TwoOutputs, Verified, with_driver
from lab import Desktop, column, panum, preview, rig, sets, sql, until, write
from test_display import STILL, halves, levels, wait_for_picture
from test_keyboard import take_focus_away
from test_timing import MASKED, PLAIN, answer_slowly, fact

needs_xorg = pytest.mark.skipif(os.geteuid() != 0, reason="only root may give Xorg its settings")


class VerifiedXvfb(Verified, Desktop):
    pass


class VerifiedOutputs(Verified, TwoOutputs):
    pass


def rig_test(screen, seconds=0.4):
    sitting = screen.start("rig", "test", "rig.toml", "--seconds", seconds, ready=None)
    sitting.process.wait(60)
    return sitting.output


@needs_xorg
@pytest.mark.parametrize("managed", [False, True])
@pytest.mark.parametrize(
    "mode, width, more, order",
    [("side-by-side", 1600, "", 1), ("two-monitors", 800, "monitor = 1\nsecond_monitor = 0", -1)],
)
def test_one_window_spans_a_haploscopes_two_outputs(desktop, managed, mode, width, more, order):
    screen = desktop(kind=TwoOutputs)
    if managed:
        screen.start_window_manager()
    rig(mode, width, more=f"arm_deg = 4\n{more}")
    expected = levels(preview(write("still.toml", STILL), "--rig", "rig.toml"))
    sitting = screen.run("still.toml")
    wait_for_picture(screen, lambda shot: halves(shot)[::order], expected)
    sitting.finish("b")
    assert column("p.db", "SELECT response FROM results") == ["b"]
    assert "1 window on DUMMY" in fact("timing_path")
    screen.start("rig", "card", "rig.toml").finish("alt+F4")


@needs_xorg
def test_both_outputs_are_timed_through_one_window(desktop):
    screen = with_driver(desktop(kind=VerifiedOutputs), lag_ms=3, drop=17)
    rig("two-monitors", more=PLAIN)
    output = answer_slowly(screen.run(write("masked.toml", MASKED)))
    logged = {
        (int(left), int(right)): drop == "1"
        for left, right, drop in re.findall(r"driver: (\d+) (\d+) (\d)", output)
    }
    query = "SELECT left_us + ?1, right_us + ?1, left_missed, right_missed, n FROM frame"
    frames = sql("p.db", query, round(fact("clock_zero_us")))
    times = np.array(list(logged))
    drops = 0
    for left_us, right_us, left_missed, right_missed, n in frames:
        nearest = times[np.abs(times[:, 0] - left_us).argmin()]
        assert abs(nearest[0] - left_us) < 200
        # A late wake can put the other monitor's time a refresh out, which then shows as a miss.
        assert abs(nearest[1] - right_us) < 200 or right_missed or n == 0
        if logged[tuple(nearest)] and n > 0:
            assert left_missed and right_missed
            drops += 1
    assert drops > 0 and np.median(column("p.db", "SELECT lag_us FROM frame")) == pytest.approx(3000, abs=2)
    assert sql("p.db", "SELECT clock_source, overrides FROM sitting") == [("glx_oml", "")]


@needs_xorg
def test_a_window_on_part_of_an_x_screen_or_on_a_mirrored_monitor_is_not_trusted(desktop):
    screen = with_driver(desktop(kind=TwoOutputs))
    rig(more="monitor = 1")
    verdict = rig_test(screen)
    assert "NOT FIT" in verdict and "only part of its X screen" in verdict and "window on DUMMY1" in verdict
    screen.xrandr("--output DUMMY1 --same-as DUMMY0")
    assert "another monitor mirrors" in rig_test(screen)


def test_copied_frames_are_not_trusted_nor_a_driver_without_times_until_a_photodiode_confirms_it(desktop):
    screen = desktop(320, 160, VerifiedXvfb)
    rig(width=320, height=160)
    assert "copies frames" in rig_test(with_driver(screen, copies=1))
    with_driver(screen, no_times=1)
    assert "photodiode_confirmed = true" in screen.run(write("masked.toml", MASKED)).finish(status=2)
    rig(width=320, height=160, more="photodiode_confirmed = true")
    answer_slowly(screen.run("masked.toml", *sets("repeats=1")))
    assert sql("p.db", "SELECT clock_source, overrides FROM sitting") == [("swap_finish", "")]


@needs_xorg
def test_a_gamma_ramp_is_refused_at_the_start_and_pauses_a_run_later(desktop):
    screen = with_driver(desktop(kind=VerifiedOutputs))
    rig("two-monitors", more=PLAIN)
    screen.xrandr("--output DUMMY1 --gamma 1:1:0.9")
    assert "gamma ramp is not the identity" in screen.run(write("masked.toml", MASKED)).finish(status=2)
    assert "gamma ramp is not the identity" in rig_test(screen)
    assert "gamma ramp" in panum("rig", "levels", "rig.toml", "--out", "r.csv", status=2, env=screen.env)
    screen.xrandr("--output DUMMY1 --gamma 1:1:1")
    sitting = screen.run("masked.toml", *sets("repeats=3"))
    screen.xrandr("--output DUMMY0 --brightness 0.9")
    sitting.answer("f", until_output="paused")
    assert "gamma ramp is not the identity" in sitting.output
    screen.xrandr("--output DUMMY0 --brightness 1")
    sitting.finish("space", "f")


@needs_xorg
def test_rig_new_describes_the_monitor_that_is_chosen(desktop):
    screen = desktop(kind=TwoOutputs)
    screen.xrandr("--addmode DUMMY1 640x480")
    screen.xrandr("--output DUMMY1 --mode 640x480")
    panum("rig", "new", "rig.toml", input="\n2\n1\n\n\n320\n240\n500\n\n", env=screen.env)
    assert "[640, 480]" in Path("rig.toml").read_text() and "monitor = 1" in Path("rig.toml").read_text()
    screen.start("rig", "card", "rig.toml")
    command = ["xdotool", "search", "--name", "Panum", "getwindowgeometry"]
    assert "Position: 800,0" in subprocess.check_output(command, env=screen.env, text=True)


@pytest.mark.parametrize("suffix, monitor, x_screen", [("", 1, 1), (".1", 0, 1), (".1", 1, 0)])
def test_the_participant_may_have_any_x_screen(desktop, suffix, monitor, x_screen):
    screen = desktop(more=["-screen", 1, "800x600x24"])
    screen.start_window_manager()
    screen.env["DISPLAY"] += suffix
    rig(more=f"monitor = {monitor}")
    expected = np.hstack(levels(preview(write("still.toml", STILL), "--rig", "rig.toml")))
    sitting = screen.run("still.toml")
    until(lambda: np.abs(screen.screenshot(x_screen)[..., 1] - expected).max() <= 1)
    assert not screen.screenshot(1 - x_screen).any()
    sitting.finish("a")


@pytest.mark.parametrize("bits, top_level", [("auto", 1023), ("10", 1023), ("8", 255)])
def test_a_ten_bit_screen_gets_the_levels_asked_for(desktop, bits, top_level):
    screen = desktop(depth=30)
    rig(more=f"gamma = 1\ndither = false\nbits = '{bits}'")
    ramp = sets("phase[0].layer=[{type='grating', field_deg=13, frequency_cpd=0.04, contrast=0.1}]")
    light = np.hstack(preview(write("still.toml", STILL), "--rig", "rig.toml", *ramp))
    wanted = np.round(np.round(light * top_level) * 1023 / top_level)
    screen.run("still.toml", *ramp)
    [shot] = until(lambda: np.mean((shot := screen.screenshot()[..., 1]) == wanted) > 0.99 and [shot])
    assert np.abs(shot - wanted).max() <= np.ceil(1023 / top_level)
    assert len(np.unique(shot)) == pytest.approx(np.ptp(light) * top_level, abs=2)
    assert column("p.db", "SELECT gl_renderer FROM sitting")[0].endswith(
        "8 bits" if bits == "8" else "10 bits"
    )


def test_a_still_picture_comes_back_after_a_pop_up_and_when_uploaded_as_to_a_card(desktop):
    screen = desktop()
    screen.env["force_gl_renderer"] = "A graphics card"
    rig()
    expected = levels(preview(write("still.toml", STILL), "--rig", "rig.toml"))
    screen.run("still.toml")
    wait_for_picture(screen, halves, expected)
    pop_up = screen.helper("xlogo", "-geometry", "500x400+100+100")
    until(lambda: (screen.screenshot()[200:400] == 255).mean() > 0.2)
    pop_up.terminate()
    wait_for_picture(screen, halves, expected)
    assert column("p.db", "SELECT gl_renderer FROM sitting") == ["A graphics card; 8 bits"]


@needs_xorg
def test_the_desktops_shortcuts_cannot_take_the_keyboard_but_alt_f4_stops_two_windows(desktop):
    screen = desktop(kind=TwoOutputs)
    screen.xrandr("--output DUMMY1 --pos 800x20")
    command = f"<command>touch {Path.cwd()}/taken</command>"
    shortcut = f"<keybind key='W-d'><action name='Execute'>{command}</action></keybind>"
    settings = write(
        Path.cwd() / "rc.xml", f"<openbox_config><keyboard>{shortcut}</keyboard></openbox_config>"
    )
    screen.start_window_manager(settings)
    rig("two-monitors")
    sitting = screen.run(write("still.toml", STILL), *sets("repeats=500"))
    assert "2 windows" in fact("timing_path")
    sitting.answer("super+d", "a", until_output="trial 1 of")
    assert not Path("taken").exists()
    sitting.finish("alt+F4", status=1)
    until(lambda: screen.press("super+d") or Path("taken").exists())


def test_return_in_the_terminal_hands_the_keyboard_back(desktop):
    screen = desktop()
    rig()
    sitting = screen.run(write("still.toml", STILL))
    take_focus_away(screen)
    sitting.wait_for("lost the keyboard focus")
    sitting.type("")
    sitting.finish("a")
