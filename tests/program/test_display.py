"""What reaches the screen, read back from the X server."""

import shutil
import time

import numpy as np
import pytest
from lab import DOTS, LEAVES, column, panum, panum_json, preview, rig, sets, sql, until, write

STILL = """
checks = []
task = { type = "choice", keys = { a = "A", b = "B" } }
[[phase]]
layer = [
  { type = "dead_leaves", field_deg = 5, correlation = 0, x_deg = 1.5, y_deg = 1, disparity_arcmin = 20 },
  { type = "text", text = "L", eye = "left", x_deg = -3, y_deg = -3 },
]
"""


def levels(light, gamma=2.2):
    return 255 * np.asarray(light, float) ** (1 / gamma)


def wait_for_picture(screen, eyes_in, expected):
    """Returns each eye's levels once both are within one of those expected."""

    def matching():
        seen = eyes_in(screen.screenshot())
        return all(np.abs(a - b).max() <= 1 for a, b in zip(seen, expected, strict=True)) and seen

    return until(matching, 10)


def halves(shot):
    return np.hsplit(shot[..., 1], 2)


def disparity_px(left, right):
    """Left minus right position, from the slope of the cross-spectrum's phase."""
    window = np.outer(np.hanning(200), np.hanning(200))
    a, b = (image[200:400, 100:300] - image[200:400, 100:300].mean() for image in (left, right))
    whole = max(range(-20, 21), key=lambda shift: np.sum(a * np.roll(b, shift, axis=1) * window))
    b = np.roll(right, whole, axis=1)[200:400, 100:300]
    cross = np.fft.fft2(a * window) * np.conj(np.fft.fft2((b - b.mean()) * window))
    fx, fy = np.meshgrid(np.fft.fftfreq(200), np.fft.fftfreq(200))
    weight = np.abs(cross) * (np.hypot(fx, fy) < 0.2) * (np.abs(fx) > 0.03)
    return whole - np.sum(weight * fx * np.angle(cross)) / np.sum(weight * fx * fx) / (2 * np.pi)


def test_a_person_sees_the_models_leaves_with_the_disparity_asked_for_and_a_model_follows_them(desktop):
    screen = desktop()
    rig()
    experiment = write("leaves.toml", LEAVES)
    sitting = screen.run(experiment, *sets("factors.step_arcmin=[-7.3, 4]", "phase.step.duration_ms=900"))
    for seq in range(1, 5):
        until(lambda seq=seq: column("p.db", "SELECT max(seq) FROM attempt") == [seq])
        wait_for_picture(screen, halves, levels(preview("p.db", "--trial", seq, "--phase", "fixate")))
        expected = levels(preview("p.db", "--trial", seq))
        screen.press("space", "Left")  # the second is too early
        left, right = wait_for_picture(screen, halves, expected)
        [step] = column("p.db", "SELECT factors ->> 'step_arcmin' FROM results WHERE seq = ?", seq)
        assert disparity_px((left / 255) ** 2.2, (right / 255) ** 2.2) == pytest.approx(
            step * 28 / 60, abs=0.02
        )
        sitting.answer("Right", until_output=f"trial {seq} of")
    sitting.finish()

    assert sql("p.db", "SELECT DISTINCT status, response, rt_s > 0 FROM results") == [("ok", "right", 1)]
    assert column("p.db", "SELECT count(*) FROM frame WHERE phase = 'step' GROUP BY seq") == [54] * 4
    assert column("p.db", "SELECT count(*) FROM event WHERE kind = 'early_key' AND detail = 'left'") == [4]
    assert sql("p.db", "SELECT clock_source, overrides FROM sitting") == [
        ("swap_finish", "unverified-timing")
    ]
    panum("simulate", "--yoke", "p.db", "--model", "v1", "--db", "m.db")
    order = "SELECT trial_id FROM results ORDER BY seq"
    assert column("m.db", order) == column("p.db", order)
    assert all(
        column(
            "m.db", "SELECT (measures ->> 'vergence_arcmin') / (factors ->> 'step_arcmin') > 0.5 FROM results"
        )
    )
    report = panum_json("compare", "p.db", "--model", "v1", "--out", "report.html")
    assert any("Timing was unverified for P01" in notice for notice in report["notices"])


def test_a_person_sees_a_near_disc_crossed_and_types_its_distance(desktop):
    screen = desktop()
    rig()
    short = sets("repeats=1", "practice=0", "checks=[]", "instructions=[]", "phase.dark.duration_ms=300")
    sitting = screen.run(
        "convergence-distance", *short, *sets("factors.distance_cm=[30, 80]"), participant="007"
    )
    for seq in (1, 2):
        until(lambda seq=seq: column("p.db", "SELECT max(seq) FROM attempt") == [seq])
        expected = levels(preview("p.db", "--trial", seq))
        light = [(eye / 255) ** 2.2 for eye in wait_for_picture(screen, halves, expected)]
        left, right = (np.average(np.arange(400), weights=eye.sum(0)) for eye in light)
        [(distance, shift)] = sql(
            "p.db", "SELECT factors->>'distance_cm', factors->>'shift_deg' FROM results WHERE seq = ?", seq
        )
        depth_mm = 10 * distance * np.cos(np.radians(shift))
        assert left - right == pytest.approx(63 * (440 / depth_mm - 1) * 28 / (440 * np.radians(1)), abs=0.02)
        assert (left > right) == (distance < 44)
        until(lambda: not screen.screenshot().any())
        screen.press("4", "2", "period", "5")
        echo = until(lambda: (shot := screen.screenshot()).any() and halves(shot))
        assert echo[0].any() and not echo[1].any()
        screen.press("Return")
    sitting.finish()
    assert sql("p.db", "SELECT DISTINCT observer, response FROM results") == [("007", "42.5")]
    [best] = panum_json("compare", "p.db", "--model", "bayes-distance", "--out", "r.html")["ranking"]
    assert best["model"] == "bayes-distance" and best["loglik_per_trial"] < 0


def grey(shot):
    assert (shot[..., 0] == shot[..., 1]).all() and (shot[..., 1] == shot[..., 2]).all()
    return shot[..., 0]


MODES = {
    "side-by-side": ("", lambda s: np.hsplit(grey(s), 2)),
    "crossed": ("", lambda s: np.hsplit(grey(s), 2)[::-1]),
    "side-by-side swapped": ("swap_eyes = true", lambda s: np.hsplit(grey(s), 2)[::-1]),
    "top-bottom": ("", lambda s: np.vsplit(grey(s), 2)),
    "two-monitors": ("arm_deg = 4", lambda s: np.hsplit(grey(s), 2)),
    "anaglyph": ("", lambda s: [s[..., 0], np.where(s[..., 1] == s[..., 2], s[..., 1], -9)]),
    "anaglyph cyan-red": ("glasses = 'cyan-red'", lambda s: [s[..., 2], s[..., 0]]),
    "anaglyph red-green": ("glasses = 'red-green'", lambda s: [s[..., 0] - s[..., 2], s[..., 1]]),
    "anaglyph blue-red": ("glasses = 'blue-red'", lambda s: [s[..., 2] - s[..., 1], s[..., 0]]),
    "side-by-side mirrored": (
        "left = { flip_horizontal = true, offset_px = [7, 3] }\n"
        "right = { flip_vertical = true, offset_px = [-2, 5] }",
        lambda s: [
            np.roll(grey(s)[:, 399::-1], (3, -7), (0, 1)),
            np.roll(grey(s)[::-1, 400:], (5, 2), (0, 1)),
        ],
    ),
}


@pytest.mark.parametrize("mode", MODES)
def test_each_eye_is_in_its_place(desktop, mode):
    screen = desktop()
    more, eyes_in = MODES[mode]
    rig(mode.split()[0], 400 if mode == "two-monitors" else 800, more=more)
    expected = levels(preview(write("still.toml", STILL), "--rig", "rig.toml"))
    sitting = screen.run("still.toml")
    until(lambda: np.ptp(screen.screenshot()[200:400]) > 100)
    wait_for_picture(screen, eyes_in, expected)
    sitting.finish("a")


def test_no_pixel_slips_on_a_wide_screen_of_odd_size(desktop):
    screen = desktop(7679, 301)
    rig(width=7679, height=301, more="right = { flip_horizontal = true }")
    wide = sets("phase[0].layer=[{type='random_dots', field_deg=136, field_height_deg=10, correlation=0}]")
    expected = levels(preview(write("still.toml", STILL), "--rig", "rig.toml", *wide))
    screen.run("still.toml", *wide)
    wait_for_picture(screen, lambda s: [s[:, :3839, 1], s[:, :-3840:-1, 1]], expected)


@pytest.mark.parametrize("mode", ["row-interleaved", "column-interleaved"])
def test_interleaved_lines_start_with_the_left_eye(desktop, mode):
    screen = desktop()
    rig(mode)
    turn = (lambda image: image) if mode.startswith("row") else np.transpose
    left, right = (turn(eye) for eye in levels(preview(write("still.toml", STILL), "--rig", "rig.toml")))
    screen.run("still.toml")
    wait_for_picture(
        screen, lambda s: [turn(s[..., 1])[0::2], turn(s[..., 1])[1::2]], [left[0::2], right[1::2]]
    )


def test_frame_sequential_alternates_the_eyes_with_a_blue_line_code(desktop):
    screen = desktop()
    rig("frame-sequential")
    expected = levels(preview(write("still.toml", STILL), "--rig", "rig.toml"))
    screen.run("still.toml")
    for eye, blue_px in zip(expected, (200, 600), strict=True):
        code = 255 * (np.arange(800) < blue_px)
        wait_for_picture(screen, lambda s: [s[:-1, :, 1], s[-1, :, 2]], [eye[:-1], code])


def test_each_eye_is_linearised_by_its_own_readings_and_crosstalk_is_cancelled(desktop):
    screen = desktop()
    drive = np.linspace(0, 1, 18)
    rows = "".join(f"{255 * d:.0f},{1 + 100 * d**1.8:.5f},{2 + 80 * d**2.6:.5f}\n" for d in drive)
    write("readings.csv", "level,left,right\n" + rows)
    rig("anaglyph", more="calibration = 'readings.csv'\ncrosstalk = 0.05")
    left, right = preview(
        write("still.toml", STILL.replace('text = "L"', 'text = "L", luminance = 0.8')), "--rig", "rig.toml"
    )
    driven = [2 + 80 * (own - 0.05 * other) / 0.95 for own, other in ((left, right), (right, left))]
    screen.run("still.toml")
    expected = [levels((driven[0] - 1) / 100, 1.8), levels((driven[1] - 2) / 80, 2.6)]
    wait_for_picture(screen, lambda s: [s[..., 0], s[..., 1]], expected)
    assert "readings.csv" in column("p.db", "SELECT name FROM asset")
    report = panum("rig", "calibrate", "readings.csv", "--out", "calibration.html")
    assert "share 2 to 82" in report and "1.8" in report and "2.6" in report


def test_a_contrast_of_two_thousandths_survives_eight_bits_and_the_photodiodes_light(desktop):
    screen = desktop()
    rig(more="photodiode_px = 20")
    faint = "phase[0].layer=[{type='grating', field_deg=12, frequency_cpd=1, contrast=0.002}]"
    wanted = preview(write("still.toml", STILL), "--rig", "rig.toml", "--set", faint)[0][140:460, 40:360]
    screen.run("still.toml", "--set", faint)
    shot = until(lambda: (s := screen.screenshot()[..., 1])[-1, 0] > 0 and s[0, 0] == 255 and [s])[0]
    time.sleep(0.1)
    shot = screen.screenshot()[..., 1]
    assert (shot[:20, :20] == 255).all() and (shot[:20, -20:] == 255).all() and shot[20, 20] < 190
    for eye in np.hsplit(shot, 2):
        slope = np.polyfit(wanted.ravel().astype(float), (eye[140:460, 40:360].ravel() / 255) ** 2.2, 1)[0]
        assert slope == pytest.approx(1, abs=0.06)


def test_a_display_that_cannot_be_trusted_is_refused_and_nothing_is_written(desktop, tmp_path):
    run = [
        "run",
        write("dots.toml", DOTS),
        "--participant",
        "P",
        "--ipd-mm",
        63,
        "--db",
        "p.db",
        "--rig",
        "rig.toml",
    ]
    rig()
    assert "no display that a person could see" in panum(*run, "--unverified-timing", status=2)
    env = desktop().env
    assert "offscreen" in panum(
        *run, "--unverified-timing", status=2, env=env | {"SDL_VIDEODRIVER": "offscreen"}
    )
    assert "no vsync" in panum(*run, status=2, env=env)
    assert "NOT FIT" in panum("rig", "test", "rig.toml", "--seconds", 0.4, status=1, env=env)
    for arguments, words in [
        (("side-by-side", 1600, 1200), "the screen has 800 x 600 pixels"),
        (("quad-buffered",), "use frame-sequential, side-by-side"),
        (("two-monitors",), "this computer has 1 monitor"),
        (("anaglyph", 800, 600, "bits = 10"), "no 10-bit window"),
    ]:
        rig(*arguments)
        assert words in panum(*run, "--unverified-timing", status=2, env=env)
    assert not list(tmp_path.glob("p.db*"))


def test_a_rig_is_written_from_questions_checked_with_a_ruler_and_measured(desktop):
    screen = desktop(1000, 600)
    panum("rig", "new", "rig.toml", input="side-by-sid\n\n\n\n250\n150,0\n500\n\n", env=screen.env)
    sitting = screen.start("rig", "card", "rig.toml")
    eyes = until(lambda: (s := screen.screenshot())[[0, -1], -1].min() > 100 and s.min() < 50 and halves(s))
    for eye, row in zip(eyes, (180, 420), strict=True):
        assert (eye[row - 1] < 136).sum() == pytest.approx(400, abs=1)
    sitting.finish("space")

    sitting = screen.start("rig", "levels", "rig.toml", "--levels", 5, "--out", "readings.csv")
    for eye in ("left", "right"):
        sitting.wait_for(f"in the {eye} eye's place")
        until(lambda: 100 < screen.screenshot()[0, 0, 1] < 140 and screen.screenshot().min() < 50)
        screen.press("space")
        for level in (0, 64, 128, 191, 255):
            until(lambda level=level: (screen.screenshot() == level).all())
            screen.press(*str(1 + round(level**2 / 100)), "Return")
            sitting.wait_for(f"{eye} eye, level {level}:")
    sitting.finish()
    assert "share 1 to 651" in panum("rig", "calibrate", "readings.csv")


@pytest.mark.skipif(not shutil.which("openbox"), reason="needs a window manager")
def test_under_a_window_manager_the_picture_fills_the_screen_and_takes_the_keys(desktop):
    screen = desktop()
    rig()
    screen.start_window_manager()
    sitting = screen.run(write("still.toml", STILL))
    until(lambda: column("p.db", "SELECT max(seq) FROM attempt") == [1])
    wait_for_picture(screen, halves, levels(preview("p.db", "--trial", 1)))
    sitting.finish("b")
    assert column("p.db", "SELECT response FROM results WHERE status = 'ok'") == ["b"]
