"""Dots that move, and dots and surfaces in depth, measured back from their pixels."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from lab import panum, panum_json, preview, rig, sets, until, write
from scipy import ndimage
from scipy.spatial import cKDTree
from test_colour import drawn, refusal, trial, write_png

PX_PER_MM, IPD_MM, SCREEN_MM = 28 / (440 * np.radians(1)), 65, 440
CENTRE = np.array([199.5, 299.5])
BLACK = "background = 0"


def blobs(image):
    """The centre (x, y) and the summed light of each."""
    labels, count = ndimage.label(np.abs(image) > 1e-6, np.ones((3, 3)))
    numbers = np.arange(1, count + 1)
    return np.array(ndimage.center_of_mass(np.abs(image), labels, numbers))[:, ::-1], ndimage.sum(
        image, labels, numbers
    )


def whole_dots(image):
    """Less those that touch another or the aperture."""
    centres, light = blobs(image - 0.5)
    is_whole = np.abs(np.abs(light) / np.median(np.abs(light)) - 1) < 0.03
    return centres[is_whole], np.sign(light[is_whole])


def matches(first, second, shift_px):
    """Which of the first dots have one of the second at this offset, and those dots."""
    distance, nearest = cKDTree(second).query(first + shift_px)
    return distance < 0.1, nearest


def projected(points_mm, eye, arm_deg=None):
    """From first principles: where the line from one eye meets its screen."""
    side = 1 if eye else -1
    ray = np.atleast_2d(points_mm) - [side * IPD_MM / 2, 0, 0]
    if arm_deg is None:
        on_screen = ray[:, :2] * SCREEN_MM / ray[:, 2:] + [side * IPD_MM / 2, 0]
    else:
        turn = np.radians(-side * arm_deg)
        ahead, right = np.array([np.sin(turn), 0, np.cos(turn)]), np.array([np.cos(turn), 0, -np.sin(turn)])
        on_screen = np.c_[ray @ right, ray[:, 1]] * SCREEN_MM / (ray @ ahead)[:, None]
    return CENTRE + on_screen * PX_PER_MM * [1, -1]


DOTS = "type = 'moving_dots', dots_per_deg2 = 2, field_deg = 12"


def test_each_eyes_dots_have_their_own_velocity():
    rig()
    dots = (
        DOTS
        + ", speed_deg_per_s = 3, direction_deg = 30, right_speed_deg_per_s = 0.5, right_direction_deg = 180"
    )
    before, after = drawn(dots, frame=3), drawn(dots, frame=9)
    for eye, velocity in enumerate([3 * np.array([np.cos(np.pi / 6), -0.5]), np.array([-0.5, 0])]):
        first, second = whole_dots(before[eye])[0], whole_dots(after[eye])[0]
        moved, nearest = matches(first, second, velocity * 28 * 0.1)
        assert moved.mean() > 0.9
        measured = np.mean(second[nearest[moved]] - first[moved], axis=0) / 28 / 0.1
        assert np.linalg.norm(measured - velocity) < 0.002 * np.linalg.norm(velocity)


@pytest.mark.parametrize(
    "more, share", [("coherence = 0.3", 0.3), ("lifetime_ms = 66.667", 0.75), ("refresh_hz = 60", 0)]
)
def test_coherence_and_lifetime_set_the_share_of_dots_that_carry_the_signal(more, share):
    rig()
    dots = f"{DOTS}, speed_deg_per_s = 12, {more}"
    frames = [whole_dots(drawn(dots, frame=frame)[0])[0] for frame in range(6)]
    shares = [matches(frames[i], frames[i + 1], [12 * 28 / 60, 0])[0].mean() for i in range(5)]
    # Some dots are lost to the count by touching another, or by leaving the field.
    assert 0.85 * share - 0.02 <= np.mean(shares) <= share + 0.03
    assert np.ptp([len(frame) for frame in frames]) < 50


def test_correlated_anticorrelated_and_unmatched_dots_mix_with_their_own_disparities():
    rig()
    mix = ", anticorrelated = 0.3, unmatched = 0.2, disparity_arcmin = '= 60 * t'"
    mix += ", anticorrelated_disparity_arcmin = -9"
    (left, left_signs), (right, right_signs) = map(whole_dots, drawn(DOTS + mix, frame=6))
    for disparity_arcmin, share, sign in ((6, 0.5, 1), (-9, 0.3, -1)):
        matched, nearest = matches(left, right, [-disparity_arcmin * 28 / 60, 0])
        assert 0.85 * share < matched.mean() < share + 0.03
        assert (left_signs[matched] * right_signs[nearest[matched]] == sign).all()
    assert "may add up to 1" in refusal(DOTS + ", anticorrelated = 0.6, unmatched = 0.6")
    assert "cannot follow t" in refusal(DOTS + ", speed_deg_per_s = '= t'")


def test_the_audit_finds_a_cue_in_one_eyes_motion_but_none_in_changing_disparity():
    rig()
    design = "factors = { side = [-1, 1] }\n"
    answer = sets("task.answer={a='= side > 0', b='= side < 0'}")
    small = "type = 'moving_dots', field_deg = 3, "

    def audit(layer, top=design):
        return panum("check", trial(small + layer, top=top), "--rig", "rig.toml", *answer)

    velocities = "unmatched = 1, speed_deg_per_s = '= side', right_speed_deg_per_s = '= -side'"
    assert "MONOCULAR CUE in motion" in audit(velocities)
    assert "cue" not in audit(velocities, design + "monocular_by_design = true").lower()
    assert "MONOCULAR CUE" in audit("x_deg = '= 2 * side', refresh_frames = 1, opacity = '= t'")
    assert "no monocular cue" in audit("refresh_frames = 1, disparity_arcmin = '= 20 * side * t'")


@pytest.mark.parametrize("arm_deg", [None, 4])
def test_dots_lie_where_each_eye_would_see_them(arm_deg):
    rig(more="" if arm_deg is None else f"arm_deg = {arm_deg}")
    places = "x_cm = '= floor(5 * u) - 1', y_cm = '= 2 * floor(5 * v) - 4', z_cm = '= 42 + floor(5 * u) + t'"
    images = drawn(f"type = 'dots', count = 30, dot_arcmin = 8, {places}", top=BLACK, frame=30)
    lattice = np.array([[u - 1, 2 * v - 4, 42.5 + u] for u in range(5) for v in range(5)]) * 10
    for eye in (0, 1):
        centres, _ = blobs(images[eye])
        assert len(centres) > 12 and cKDTree(projected(lattice, eye, arm_deg)).query(centres)[0].max() < 0.05


def test_slips_in_a_dots_place_are_refused():
    rig()
    assert "own u, v and w" in refusal("type = 'dots', z_cm = 44, x_cm = '= uniform(-1, 1)'")
    assert "another name" in refusal("type = 'dots', z_cm = '= 44 + v'", top="factors = { v = [1, 2] }")
    assert "z_cm must be" in refusal("type = 'dots', z_cm = '= 44 * (u - 0.5)'")


def spots():
    """A picture of soft spots, and their places on it from -0.5 to 0.5."""
    places = np.array([[x, y] for x in (-0.3, 0, 0.3) for y in (-0.25, -0.1, 0.1, 0.25)])
    rows, columns = (np.mgrid[:1000, :1000] + 0.5) / 1000 - 0.5
    light = sum(np.clip(1 - ((columns - x) ** 2 + (rows + y) ** 2) / 0.012**2, 0, 1) for x, y in places)
    write_png("spots.png", np.round(255 * light))
    return places


def slanted(points_mm, slant_deg, tilt_deg):
    slant, tilt = np.radians([slant_deg, tilt_deg])
    away, ahead = np.array([np.cos(tilt), np.sin(tilt), 0]), np.array([0, 0, 1])
    along, depth = (points_mm @ away)[:, None], points_mm[:, 2:]
    turned = along * (np.cos(slant) * away + np.sin(slant) * ahead) + depth * (
        np.cos(slant) * ahead - np.sin(slant) * away
    )
    return points_mm - along * away - depth * ahead + turned


def on_profile(shape, places):
    """On a surface 80 mm each way, with the picture laid along the profile."""
    y = 40 * np.sin(np.linspace(-np.pi / 2, np.pi / 2, 100001))
    z = {
        "plane": 0 * y,
        "mesh": 0.5 * y,
        "hinge": np.abs(y) / np.tan(np.radians(60)),
        "cylinder": -25 * np.sqrt(1 - (y / 40) ** 2),
        "corrugation": -3 * np.cos(2 * np.pi * y / 40),
    }[shape]
    along = np.r_[0, np.cumsum(np.hypot(np.diff(y), np.diff(z)))]
    at = (places[:, 1] + 0.5) * along[-1]
    return np.c_[80 * places[:, 0], np.interp(at, along, y), np.interp(at, along, z)]


SHAPES = {
    "plane": "",
    "hinge": ", hinge_deg = 120",
    "cylinder": ", depth_cm = 2.5",
    "corrugation": ", depth_cm = 0.3, period_cm = 4, phase_deg = 90",
    "mesh": ", mesh = 'ramp.obj'",
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("arm_deg, slant_deg, tilt_deg", [(None, 0, 90), (4, 35, 20)])
def test_marks_on_a_surface_lie_where_each_eye_would_see_them(shape, arm_deg, slant_deg, tilt_deg):
    rig(more="" if arm_deg is None else f"arm_deg = {arm_deg}")
    write("ramp.obj", "v 0 0 1\nv 2 0 1\nv 2 2 0\nv 0 2 0\nf 1 2 3 4\n")
    points_mm = slanted(on_profile(shape, spots()), slant_deg, tilt_deg) + [5, -10, 480]
    surface = (
        "type = 'surface', texture = 'picture', file = 'spots.png', distance_cm = 48, x_cm = 0.5, y_cm = -1"
    )
    images = drawn(
        f"{surface}, shape = '{shape}'{SHAPES[shape]}, slant_deg = {slant_deg}, tilt_deg = {tilt_deg}",
        top=BLACK,
    )
    for eye in (0, 1):
        centres, _ = blobs(images[eye])
        assert (
            len(centres) == 12 and cKDTree(projected(points_mm, eye, arm_deg)).query(centres)[0].max() < 0.05
        )


def test_disparity_and_texture_can_give_different_slants():
    rig()
    by_texture = slanted(on_profile("plane", spots()), 50, 90) + [0, 0, 450]
    normal = np.array([0, -np.sin(np.radians(20)), np.cos(np.radians(20))])
    points_mm = by_texture * (normal[2] * 450 / (by_texture @ normal))[:, None]
    surface = "type = 'surface', texture = 'picture', file = 'spots.png', distance_cm = 45"
    images = drawn(surface + ", slant_deg = 20, texture_slant_deg = 50", top=BLACK)
    for eye in (0, 1):
        assert cKDTree(projected(points_mm, eye)).query(blobs(images[eye])[0])[0].max() < 0.05


@pytest.mark.parametrize("texture, inked", [("grid", 0.19), ("voronoi", 0.19), ("dots", 0.085)])
def test_a_fine_texture_at_a_steep_slant_fades_to_its_mean_and_does_not_alias(texture, inked):
    rig()
    surface = f"type = 'surface', texture = '{texture}', distance_cm = 60, width_cm = 12, height_cm = 60"
    surface += ", window_deg = 3"
    middle = drawn(surface + ", element_cm = 0.12, slant_deg = 84", top=BLACK)[0, 290:310, 170:210]
    assert middle.mean() == pytest.approx(inked, rel=0.25)
    # Down the slope there are three elements to a pixel.
    assert middle.mean(axis=1).std() < 0.02


def test_a_surface_that_cannot_be_drawn_is_refused():
    rig()
    surface = "type = 'surface', distance_cm = 44"
    assert "reaches the eyes" in refusal(surface + ", height_cm = 100, slant_deg = 85")
    assert "needs depth_cm and period_cm" in refusal(surface + ", shape = 'corrugation'")
    for text in ("not a mesh", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n"):
        write("bad.obj", text)
        assert "bad.obj" in refusal(surface + ", shape = 'mesh', mesh = 'bad.obj'")


def test_a_mesh_is_read_as_it_was_saved_or_refused_with_its_line():
    rig()
    surface = "type = 'surface', distance_cm = 44, shape = 'mesh', mesh = 'm.obj', pattern = 1"
    clean = "v 0 0 1\nv 2.5 0 1 # a corner\nv 2 2 0\nv 0 2 0\nv 1 3 0\nf 1 2 3 4\n"
    write("m.obj", clean)
    expected = drawn(surface)
    Path("m.obj").write_text(clean, encoding="utf-8-sig", newline="\r\n")
    assert np.array_equal(drawn(surface), expected)
    for slip in ("2,5", "wide"):
        write("m.obj", clean.replace("2.5", slip))
        assert f'm.obj:2: "{slip}" is not a number' in refusal(surface)


SLIDING = "type = 'bar', width_arcmin = 30, x_deg = '= 3 * t', disparity_arcmin = 30"


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_a_film_has_every_frame_of_both_eyes():
    rig()
    panum("preview", trial(SLIDING, top=BLACK), "--rig", "rig.toml", "--video", "trial.mp4")
    subprocess.run(["ffmpeg", "-v", "error", "-i", "trial.mp4", "-pix_fmt", "gray", "f%d.pgm"], check=True)
    assert len(list(Path().glob("f*.pgm"))) == 60
    places = []
    for number in (1, 41):
        _, size, _, pixels = Path(f"f{number}.pgm").read_bytes().split(b"\n", 3)
        width, height = map(int, size.split())
        places.append(blobs(np.frombuffer(pixels, np.uint8).reshape(height, width) > 200)[0][:, 0])
    assert places[1] - places[0] == pytest.approx([56, 56], abs=1)
    assert np.diff(places[0]) == pytest.approx((width + 12) / 2 - 14, abs=1)
    assert "already exists" in panum("preview", "e.toml", "--video", "trial.mp4", status=2)


def test_show_steps_through_trials_and_frames_and_follows_the_file(desktop):
    screen = desktop(1000, 600)
    experiment = trial(SLIDING, top=BLACK + "\nrepeats = 2")
    player = screen.start("show", experiment, ready="Escape ends")

    def bars(gun=1):
        lit = screen.screenshot()[..., gun] > 200
        return list(np.round(blobs(lit)[0][:, 0])) if lit.any() else []

    def has_title(words):
        return subprocess.run(
            ["xdotool", "search", "--name", words], env=screen.env, capture_output=True
        ).stdout

    until(lambda: len(bars()) == 2)
    screen.press("Home")
    until(lambda: has_title("trial 1, phase1, frame 0"))
    screen.press(*["Up"] * 21, "Down", "Right")
    until(lambda: has_title("trial 2, phase1, frame 20"))
    screen.press("a")
    until(lambda: len(bars(0)) == len(bars(2)) == 1 and bars(0)[0] - bars(2)[0] == 14)
    write(experiment, Path(experiment).read_text().replace("'bar'", "'bra'"))
    player.wait_for('did you mean "bar"')
    trial(SLIDING.replace("= 30", "= 60"), top=BLACK)
    until(lambda: len(bars(0)) == len(bars(2)) == 1 and bars(0)[0] - bars(2)[0] == 28)
    player.finish("Escape")


def test_every_layer_has_a_picture_and_a_time():
    page = panum("reference", "--pictures", "layers")
    names = [path.stem for path in Path("layers").iterdir()]
    assert len(names) == page.count("](images/layers/") >= 16
    times = panum_json("bench", "layers", "--field-deg", 3)
    assert set(times) == {"fill", *names} and min(times.values()) > 0
    assert preview("flicker-photometry")[0].shape == (1080, 960, 3)
