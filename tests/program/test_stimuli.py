"""Fonts, tables and sessions give the stimuli that were asked for."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from lab import DOTS, column, panum, preview, rig, sets, write

CHINESE = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")
HINDI = Path("/usr/share/fonts/truetype/lohit-devanagari/Lohit-Devanagari.ttf")
TEXT = """
checks = []
background = 0
task.type = "none"
phase = [{{ duration_ms = 50, layer = [{{ type = "text", size_deg = 2, text = "{}" }}] }}]
"""


def ink(*arguments):
    """Cropped to the ink."""
    image = preview(*arguments)[0]
    rows, columns = np.nonzero(image > 0.5)
    return image[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


@pytest.mark.skipif(not CHINESE.exists() or not HINDI.exists(), reason="needs two of Debian's fonts")
def test_a_named_font_is_shaped_wrapped_and_stored():
    shutil.copy(CHINESE, "chinese.ttc")
    write(
        "zh.toml", "instructions = '按空格键开始。'\n" + TEXT.format("请看中间的十字，然后按空格键开始。" * 3)
    )
    assert 'font = "' in panum("check", "zh.toml", status=2)
    font = sets("font='chinese.ttc'")
    panum("check", "zh.toml", *font)
    before = ink("zh.toml", *font)
    # 51 characters of 56 px, with no space between them, in lines of at most 816 px.
    assert before.shape[1] <= 816 and before.shape[0] > 3 * 56
    panum("simulate", "zh.toml", *font, *sets("background=0.01"), "--model", "v1", "--db", "d.db")
    Path("chinese.ttc").unlink()
    assert ink("d.db").shape == before.shape

    # The vowel sign follows its consonant in the text, and its stem stands to the left of it.
    syllable = ink(write("hi.toml", TEXT.format("कि")), *sets(f"font='{HINDI}'"))
    lowest = np.nonzero(syllable[-3] > 0.5)[0]
    assert lowest.min() < 0.25 * syllable.shape[1]
    assert "not a TrueType" in panum("check", "hi.toml", *sets("font='hi.toml'"), status=2)


def test_repeated_rows_get_fresh_dots_and_a_tables_letter_case_is_not_ignored():
    write("rows.csv", "size,eye\n" + "2,Left\n" * 6 + "4,Right\n" * 2)
    write("e.toml", "conditions = 'rows.csv'\ndraws.side = '= choice(-1, 1)'\n" + DOTS)
    panum("simulate", "e.toml", *sets("factors={}"), "--model", "psychometric", "--db", "d.db")
    assert column("d.db", "SELECT count(DISTINCT spec ->> 'seed') FROM trial") == [16]
    to_one_eye = "phase.dots.layer[0].eye=\"= eye == 'left' ? 'left' : 'right'\""
    assert "'Left'" in panum("check", "e.toml", *sets("factors={}", to_one_eye), status=2)


def test_a_retest_into_a_new_file_has_a_new_run_of_right_answers(desktop):
    rig()
    screen = desktop()
    length = "min_trials=30, max_trials=30"
    track = f"procedure={{type='staircase', vary='size', start=2, min=1, max=4, step_sizes=[1], {length}}}"
    design = sets("factors={}", "repeats=1", "draws.side='= choice(-1, 1)'", track)
    runs = []
    for database in ("monday.db", "friday.db"):
        screen.run(write("e.toml", DOTS), *design, database=database).finish("Up")
        runs.append(column(database, "SELECT answer FROM results ORDER BY seq"))
    assert len(runs[0]) == 30 and runs[0] != runs[1]


@pytest.mark.parametrize(
    "cells, more",
    [
        (["tree", "true", "FALSE"], []),
        (["true", "false"], []),
        (["A", "5", "3", "7"], []),
        (["1.5", "1.50", "2"], []),
        (["1.50", "2.00", "+3", "0.10"], ["phase[0].layer[0].x_deg='= word / 2'"]),
        (
            ["1.50", "true"],
            ["draws.cue='= choice(word, word)'", "phase[0].layer[0].text='= t < 1 ? cue : 0'"],
        ),
    ],
)
def test_a_cell_is_shown_as_it_is_written(cells, more):
    write("words.csv", "row,word\n" + "".join(f"{row},{cell}\n" for row, cell in enumerate(cells)))
    write("e.toml", "conditions = 'words.csv'\n" + TEXT.format("= word"))
    shown = [ink("e.toml", *sets(*more), "--trial", trial + 1).sum() for trial in range(len(cells))]
    wanted = [ink(write("one.toml", TEXT.format(cell))).sum() for cell in cells]
    assert sorted(shown) == pytest.approx(sorted(wanted), rel=0.03)
