"""The stored response is what the person gave, in any layout, and whatever happens to the focus."""

import ctypes
import subprocess
import time

import pytest
from lab import column, rig, sets, sql, until, write

WAITS = """
checks = []
phase = [{ name = "look", layer = [{ type = "grating", field_deg = 2 }] }]
task = { type = "magnitude", min = -100, max = 100 }
"""
RIVALRY = """
checks = []
repeats = 2
phase = [{ until_key = "Space" }, { duration_ms = 1000, layer = [{ type = "cross" }] }]
task = { type = "report", keys = { red = "Left", green = "Right" } }
"""
# X key codes, by what they are on a US keyboard.
SHIFT, RETURN, ONE, FIVE, SIX, Q, A, J, COMMA, SLASH, PAD_2, PAD_POINT = map(
    str, (50, 36, 10, 14, 15, 24, 38, 44, 59, 61, 88, 91)
)


def with_layout(desktop, layout):
    rig()
    screen = desktop()
    screen.press("Shift_L")  # the server forgets the layout at its first key
    subprocess.run(["setxkbmap", layout], env=screen.env, check=True)
    return screen


def wait_for_trial(screen):
    until(lambda: screen.screenshot()[..., 1].max() > 210)


@pytest.mark.parametrize(
    "layout, keys, expected",
    [
        ("fr", [SIX, f"{SHIFT}+{ONE}", f"{SHIFT}+{COMMA}", f"{SHIFT}+{FIVE}"], "-1.5"),
        ("de", [SLASH, ONE, COMMA, FIVE], "-1.5"),
        ("ru", [ONE, SLASH, FIVE], "1.5"),
        ("us", [PAD_2, PAD_POINT, PAD_2], "2.2"),
        ("us", [ONE, SLASH, FIVE, RETURN, SIX], "6"),
    ],
)
def test_a_number_is_stored_as_it_was_typed(desktop, layout, keys, expected):
    screen = with_layout(desktop, layout)
    sitting = screen.run(write("e.toml", WAITS))
    wait_for_trial(screen)
    screen.press(*keys, RETURN)
    sitting.finish()
    assert column("p.db", "SELECT response FROM results") == [expected]


@pytest.mark.parametrize(
    "layout, wanted, other, pressed",
    [
        ("ru", "J", "F", J),
        ("il", "J", "F", J),
        ("gr", "J", "F", J),
        ("de", "/", "Z", SLASH),
        ("ru", "/", "Z", SLASH),
        ("tr", "I", "E", "31"),
        ("fr", "A", "Q", Q),
        ("fr", "Q", "A", A),
    ],
)
def test_response_keys_work_in_any_layout(desktop, layout, wanted, other, pressed):
    task = f"task={{type='choice', keys={{wanted='{wanted}', other='{other}'}}}}"
    with_layout(desktop, layout).run(write("e.toml", WAITS), *sets(task)).finish(pressed)
    assert column("p.db", "SELECT response FROM results") == ["wanted"]


def test_a_number_that_could_be_thousands_is_typed_again(desktop):
    screen = with_layout(desktop, "us")
    sitting = screen.run(write("e.toml", WAITS), *sets("task.max=5000"))
    wait_for_trial(screen)
    screen.press("1", COMMA, "0", "0", "0", RETURN, "1", "0", "0", "0", RETURN)
    sitting.finish()
    assert column("p.db", "SELECT response FROM results") == ["1000"]


def test_two_responses_on_one_key_are_refused(desktop):
    task = "task={type='choice', keys={a='/', b='-'}}"
    assert "are one key" in with_layout(desktop, "de").run(
        write("e.toml", WAITS), *sets(task), ready=None
    ).finish(status=2)


@pytest.mark.parametrize("drift_hz", [0, 2])
def test_a_number_is_echoed_below_a_stimulus_that_waits_for_it(desktop, drift_hz):
    screen = with_layout(desktop, "us")
    sitting = screen.run(write("e.toml", WAITS), *sets(f"phase.look.layer[0].drift_hz={drift_hz}"))
    wait_for_trial(screen)

    def ink(eye):
        return (screen.screenshot()[400:, 400 * eye : 400 * eye + 400, 1] < 100).sum()

    assert ink(0) == 0
    screen.press("4")
    one_digit = until(lambda: ink(0))
    screen.press("2")
    until(lambda: ink(0) > one_digit + 10)
    assert ink(1) == 0
    wait_for_trial(screen)
    sitting.finish("Return")
    assert column("p.db", "SELECT response FROM results") == ["42"]


def test_a_key_held_from_one_trial_into_the_next_counts_throughout(desktop):
    screen = with_layout(desktop, "us")
    sitting = screen.run(write("e.toml", RIVALRY))
    screen.xdotool("keydown", "Left")
    sitting.finish("space")
    assert column("p.db", "SELECT measures ->> 'share_red' FROM results") == [1, 1]


def take_focus_away(screen):
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(xlib.XOpenDisplay(screen.env["DISPLAY"].encode()))
    xlib.XSetInputFocus(display, ctypes.c_ulong(0), 0, ctypes.c_ulong(0))
    xlib.XCloseDisplay(display)


@pytest.mark.parametrize(
    "task", ["task.type='report'", "task={type='choice', keys={red='Up', green='Down'}, timeout_ms=4000}"]
)
def test_a_trial_that_loses_the_focus_is_interrupted_and_shown_again(desktop, task):
    screen = with_layout(desktop, "us")
    sitting = screen.run(write("e.toml", RIVALRY), *sets("repeats=1", "phase[1].duration_ms=3000", task))
    screen.xdotool("keydown", "Left")
    until(lambda: screen.press("space") or screen.screenshot()[..., 1].max() > 210)
    take_focus_away(screen)
    sitting.wait_for("lost the keyboard focus")
    time.sleep(0.3)
    assert column("p.db", "SELECT status FROM results") == ["interrupted"]
    screen.xdotool("keyup", "Left", "mousemove", "50", "50", "click", "1")
    sitting.finish("space", "Up")
    rows = sql("p.db", "SELECT status, trial_id FROM results")
    assert [status for status, _ in rows] == ["interrupted", "ok"] and rows[0][1] == rows[1][1]
