"""The participant's record, live inputs and the flow of a session, as an operator meets them."""

import collections
import os
import pty
import re
import subprocess
import time
from pathlib import Path

import numpy as np
from lab import (
    DOTS,
    PANUM,
    SLOW,
    column,
    panum,
    panum_json,
    preview,
    rig,
    rows_of,
    sets,
    sql,
    until,
    write,
)
from robot import LEFT_BUTTON, WHEEL_UP, Hand, Robot, TriggerBox, look, tracker_table

RECORDED = """
checks = []
closing_ms = 0
task = { type = "none" }
phase = [{ duration_ms = 17, layer = [{ type = "cross", eye = "= eye", size_deg = "= visit" }] }]
[participant]
eye = { choices = ["left", "right"] }
age = { min = 18, max = 99 }
hours_slept = { min = 0, max = 24, default = 8, each_visit = true }
"""
EVERYTHING = """
checks = []
closing_ms = 0
feedback = "practice"
rest_every = 7
practice = 2
throughout = [{ type = "frame", size_deg = 5 }]
participant.eye = { choices = ["left", "right"], default = "right" }
courses.walk = { type = "random_walk", sd = 1, limit = 1 }
tones.correct = { hz = 900, ms = 20 }
messages = { correct = "", wrong = "", aborted = "" }
draws.side = "= choice('near', 'far')"
procedure.type = "staircase"
procedure.vary = "level"
procedure.start = 8
procedure.min = 1
procedure.max = 16
procedure.step_sizes = [1]
procedure.min_trials = 10000
measures.error_deg = { type = "tracking", phase = "adapt", target = "= walk", follower = "= pointer_x_deg" }
task = [
  { name = "depth", type = "choice", phase = "test", keys = {far = "Up", near = "Down"}, answer = "= side" },
  { name = "confidence", type = "rating", phase = "rate" },
]
[[phase]]
until = "= abs(gaze_x_deg) < 1.5"
layer = [{ type = "cross", eye = "= eye" }]
[[phase]]
name = "adapt"
duration_ms = "= trials_since_break == 1 ? 50 : 17"
layer = [{ type = "bar", x_deg = "= walk" }, { type = "cross", x_deg = "= pointer_x_deg" }]
[[phase]]
name = "test"
duration_ms = 34
mark = "= level"
tone = { ms = 20 }
abort_if = "= abs(gaze_y_deg) > 2"
layer = [{ type = "bar", disparity_arcmin = "= side == 'near' ? level : -level" }]
[[phase]]
name = "rate"
layer = [{ type = "text", text = "= depth_response" }]
"""


def start(screen, *more, experiment="e.toml", participant="P01"):
    words = ("run", experiment, "--rig", "rig.toml", "--participant", participant, "--db", "p.db")
    return screen.start(*words, "--unverified-timing", *more, ready=None)


def test_run_asks_for_what_is_missing_and_remembers_it_for_the_next_visit(desktop):
    rig()
    write("e.toml", RECORDED)
    screen = desktop()
    first = start(screen)
    for reply in ("6", "61,5", "middle", " LEFT ", "31"):
        first.type(reply)
    output = first.finish()
    assert "must be one of left, right" in output and "hours_slept = 8, by default" in output
    assert "eye = left, as before" in start(screen, "--about", "hours_slept=5").finish()
    other = start(screen, "--about", "age=40", participant="P02")
    other.process.stdin.close()
    assert "give it with --ipd-mm" in other.finish(status=2)
    assert 'did you mean "age"' in start(screen, "--about", "ag=40").finish(status=2)

    panum("export", "p.db", "--out", "out")
    names = ("visit", "experiment", "eye", "age", "hours_slept")
    expected = [["1", "e.toml", "left", "31", "8"], ["2", "e.toml", "left", "31", "5"]]
    for table in ("trials", "participants"):
        assert [[row[name] for name in names] for row in rows_of(f"out/{table}.csv")] == expected
    assert column("p.db", "SELECT ipd_mm FROM session") == [61.5, 61.5]
    sizes = "SELECT spec ->> '$.phases[0].layers[0].values.size_deg' FROM trial ORDER BY 1"
    assert column("p.db", sizes) == [1, 2]


def test_visits_count_on_across_merged_files_and_survive_an_exclusion(desktop):
    rig()
    screen = desktop()
    for name in ("monday.db", "monday.db", "friday.db"):
        screen.run(write("e.toml", DOTS), *sets("repeats=1"), database=name).finish("Up")
        time.sleep(1)  # starts are stored to the second
    panum("merge", "friday.db", "monday.db", "--db", "all.db")
    in_order = [observer["session"] for observer in panum_json("fit", "all.db")["observers"]]
    assert in_order[2:] == column("friday.db", "SELECT id FROM session")
    first = column("monday.db", "SELECT id FROM session ORDER BY rowid")[0]
    panum("export", "all.db", "--out", "out", "--exclude", first)
    assert {row["visit"] for row in rows_of("out/trials.csv")} == {"2", "3"}
    assert (
        len(panum_json("fit", "all.db", "--by", "visit", "--method", "mean", "--out", "r.html")["group"]) == 9
    )


def test_a_layer_follows_the_pointer_and_any_frame_is_drawn_again_as_it_was_shown(desktop):
    rig(more="gamma = 1\ndither = false")
    screen = desktop()
    hand = Hand(screen)
    write(
        "e.toml",
        """checks = []
        task = { type = "none" }
        courses.walk = { type = "random_walk", sd = 0.2, limit = 1, hz = 0.01 }
        [[phase]]
        until_key = "Space"
        [[phase.layer]]
        type = "bar"
        width_arcmin = 30
        x_deg = "= pointer_x_deg + walk"
        y_deg = "= pointer_y_deg"
        """,
    )
    sitting = screen.run("e.toml")
    for x, y in ((420, 280), (456, 216)):
        hand.move_to(x, y)
        until(lambda x=x, y=y: screen.screenshot()[y - 13 : y + 13, x - 206 : x - 194, 1].min() == 255)
    shown = screen.screenshot()[:, :400, 1] / 255
    sitting.finish("space")
    [(frames,)] = sql("p.db", "SELECT count(*) FROM frame WHERE phase != 'blank'")
    left, _ = preview("p.db", "--frame", frames - 1)
    assert np.abs(left - shown).max() < 1 / 255
    assert np.abs(preview("p.db", "--frame", 0)[0] - shown).max() > 0.4
    panum("preview", "p.db", "--video", "trial.mp4")
    refusal = panum(
        "simulate",
        "e.toml",
        *sets("phase[0]={duration_ms=50, layer=[{type='bar', x_deg='= pointer_x_deg'}]}"),
        "--model",
        "v1",
        "--db",
        "m.db",
        status=2,
    )
    assert "only a person can give" in refusal


def test_an_adjustment_takes_the_wheel_and_coarse_and_fine_keys(desktop):
    rig()
    screen = desktop()
    hand = Hand(screen)
    text = """checks = []
        phase = [{ layer = [{ type = "bar", width_arcmin = 30, length_deg = "= 2 + setting / 100" }] }]
        task = { type = "adjust", start = 0, step = 1, min = -99, max = 99, mouse = "wheel" }"""
    sitting = screen.run(write("e.toml", text))
    until(lambda: screen.screenshot()[300, 200, 1] == 255)
    hand.press(WHEEL_UP, WHEEL_UP, "Prior", "Prior", "Down")
    hand.hold("Shift_L", True)
    hand.press("Up")
    hand.hold("Shift_L", False)
    hand.press(LEFT_BUTTON)
    sitting.finish()
    assert column("p.db", "SELECT response FROM results") == ["31"]


def test_the_frame_stays_up_throughout_and_the_gap_and_the_words_are_the_experiments(desktop):
    rig()
    screen = desktop()
    more = (
        "throughout=[{type='frame', size_deg=12, width_arcmin=10, luminance=0}]",
        "gap_ms=300",
        "rest_every=2",
        "feedback='all'",
        "instructions='Bitte ruhig sitzen.'",
        "messages={go_on='Weiter mit der Leertaste.', rest='Pause nach {trials} Durchgängen.'}",
        "factors.size=[4]",
    )
    sitting = screen.run(write("e.toml", DOTS), *sets(*more))
    edge = Robot(screen).view(800, 600)[300, 32:33]
    until(lambda: edge[0] == 0)
    brightest = 0
    while "trial 4 of" not in sitting.output:
        screen.press("space", "Up")
        brightest = max(brightest, edge[0])
    sitting.finish("Up")
    assert brightest == 0
    assert column("p.db", "SELECT detail FROM event WHERE kind = 'message'") == [
        "Bitte ruhig sitzen.\n\nWeiter mit der Leertaste.",
        "Pause nach 2 Durchgängen.\n\nWeiter mit der Leertaste.",
    ]
    assert re.search(r"trial 1 of 4: ok, far; side = -?1; about 1 min left", sitting.output)
    spans = np.array(sql("p.db", "SELECT min(shown_us), max(shown_us) FROM frame GROUP BY seq"))
    assert (spans[1:, 0] - spans[:-1, 1]).min() > 280_000


def test_with_an_operator_at_a_terminal_the_closing_screen_waits_for_them(desktop):
    rig()
    screen = desktop()
    keyboard, terminal = pty.openpty()
    write("e.toml", DOTS)
    words = "run e.toml --rig rig.toml --participant P01 --ipd-mm 63 --db p.db --unverified-timing"
    with open("log", "w") as log:
        process = subprocess.Popen([PANUM, *words.split()], env=screen.env, stdin=terminal, stderr=log)
    screen.helpers.append(process)
    until(lambda: screen.press("Up") or "closes the screen" in Path("log").read_text())
    screen.press("space", "Up")
    time.sleep(0.3)
    assert process.poll() is None and panum_json("list", "p.db")["sessions"][0]["finished"]
    screen.press("F10")
    until(lambda: "is void" in Path("log").read_text())
    screen.press("Escape")
    assert process.wait(10) == 0
    os.close(keyboard)


def test_a_note_at_the_closing_screen_is_stored_and_a_cross_is_back_as_soon_as_a_page_has_gone(desktop):
    rig()
    screen = desktop()
    more = (
        "throughout=[{type='cross', width_arcmin=9}]",
        "gap_ms=1500",
        "instructions='Hello'",
        "closing_ms=60000",
    )
    sitting = screen.run(
        write("e.toml", DOTS), *sets(*more, "repeats=1", "factors.size=[1]", "factors.side=[1]")
    )
    until(lambda: screen.press("space") or screen.screenshot()[300, 200, 1] == 255)
    assert np.ptp(screen.screenshot()[260:290, 160:240, 1]) <= 1
    sitting.answer("Up", until_output="trial 1 of")
    time.sleep(0.2)
    sitting.type("note felt fine")
    sitting.wait_for("noted")
    sitting.type("stop")
    sitting.finish()


def test_the_alignment_is_carried_into_the_trials_both_ways(desktop):
    rig()
    screen = desktop()
    text = """checks = []
        carry_alignment = true
        task = { type = "none" }
        phase = [{ until_key = "F", layer = [{ type = "bar", width_arcmin = 60 }] }]"""
    sitting = screen.run(write("e.toml", text))
    below = Robot(screen).view(800, 600)[350:362, 160:240]

    def has_frame():
        return below.max(axis=1).min() < 160

    for keys in (["Prior", "Prior"], ["Next"]):
        for _ in range(2):
            until(lambda: has_frame() or screen.press("space"))
            screen.press(*keys, "Return")
            until(lambda: not has_frame())
    until(lambda: screen.screenshot()[..., 1].max() == 255)
    green = screen.screenshot()[..., 1]
    left, right = (np.argwhere(half == 255).mean(axis=0) for half in np.hsplit(green, 2))
    # 20 arcmin is 9 px. The left eye's image goes right for a near setting, and down for a negative one.
    assert list(left - right) == [5, 9]
    sitting.finish("f")


@SLOW
def test_a_session_that_uses_everything_survives_fifty_kills(desktop):
    box = TriggerBox()
    rig(width=400, height=300, more=tracker_table() + box.TABLE)
    screen = desktop(400, 300)
    screen.env["SDL_AUDIODRIVER"] = "dummy"
    hand, chance = Hand(screen), np.random.default_rng(1)
    sitting = screen.run(write("e.toml", EVERYTHING))
    for _ in range(50):
        deadline = time.monotonic() + chance.uniform(0.05, 0.6)
        while time.monotonic() < deadline:
            look(0, 3 * (chance.random() < 0.05))
            hand.move_to(chance.uniform(150, 250), 150)
            hand.press("space", str(chance.choice(["Up", "Down"])), "3")
            time.sleep(0.01)
        sitting.process.kill()
        sitting.process.wait()
        sitting = screen.resume()
    sitting.type("stop")
    sitting.finish(status=1)

    told = [re.findall(r"^trial (\d+) of about \d+: (\w+)", one.output, re.M) for one in screen.sittings]
    for number, lines in enumerate(told, 1):
        stored = sql("p.db", "SELECT slot + 1, status FROM results WHERE sitting = ? ORDER BY seq", number)
        assert [(int(trial), status) for trial, status in lines] == stored[: len(lines)]
    kept = sql("p.db", "SELECT slot, measures ->> 'confidence_response' FROM results WHERE status = 'ok'")
    assert len(kept) > 10 and kept == [(slot, 3) for slot in range(2, len(kept) + 2)]
    firsts = "SELECT factors ->> 'trials_since_break', min(seq) FROM results GROUP BY sitting"
    assert {count for count, _ in sql("p.db", firsts)} == {1}
    incomplete = """SELECT seq FROM results r WHERE status = 'ok' AND (measures ->> 'error_deg' IS NULL OR
        (SELECT count(*) FROM event WHERE seq = r.seq AND kind IN ('mark', 'tone')) != 2)"""
    assert sql("p.db", incomplete) == []
    statuses = collections.Counter(column("p.db", "SELECT status FROM results"))
    assert statuses["aborted"] > 0 and statuses["interrupted"] > 20
    assert not any("not at the level" in note for note in panum_json("fit", "p.db")["observers"][0]["notes"])


def test_a_model_answers_the_first_task_and_the_rest_of_the_trial_changes_nothing():
    plain = write("plain.toml", DOTS.replace("duration_ms = 50", "duration_ms = 300"))
    more = sets(
        "task=[{name='depth', type='choice', phase='dots', keys={far='Up', near='Down'}}, "
        "{name='sure', type='rating'}]",
        "phase=[{until='= abs(gaze_x_deg) < 1'}, "
        "{name='dots', duration_ms=300, tone={hz=500}, mark=1, abort_if='= gaze_lost', "
        "layer=[{type='random_dots', field_deg=4, target_deg=2, target_disparity_arcmin='= side * size'}]}, "
        "{layer=[{type='text', text='= depth_response'}]}]",
    )
    for name, changes in (("a.db", []), ("b.db", more)):
        panum("simulate", plain, *changes, "--model", "v1", "--db", name)
    chances = "SELECT measures ->> 'probability_near' FROM results ORDER BY seq"
    assert column("a.db", chances) == column("b.db", chances)
    panum("simulate", "--yoke", "b.db", "--model", "v1", "--db", "c.db")
