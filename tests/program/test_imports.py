"""Other programs' tables are read rightly, or refused with the cause. Every row here is made up."""

import datetime
import os
import re
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from lab import DOTS, column, panum, panum_and_notes, panum_json, rows_of, sets, sql, write
from scipy.stats import norm

SCORED = ("--correct", "hit", "--x", "level")


def load(text, *mapping, name="t.csv", status=0):
    arguments = ("import", write(name, text), "--db", "d.db", *mapping)
    return panum(*arguments, status=status) if status else panum_and_notes(*arguments)


def ideal_scores(guess, threshold=4):
    """200 trials at each level, in the proportions of a normal curve."""
    for level in range(1, 9):
        hits = round(200 * (guess + (1 - guess) * norm.cdf(level, threshold, 1)))
        yield from ((level, int(i < hits)) for i in range(200))


def fitted(*options):
    [observer] = panum_json("fit", "d.db", *options)["observers"]
    return observer["fits"][0] | {"notes": " ".join(observer["notes"])}


@pytest.mark.parametrize("guess", [0.25, 0.5])
def test_a_guess_rate_is_never_assumed(guess):
    table = "level,hit\n" + "".join(f"{level},{hit}\n" for level, hit in ideal_scores(guess))
    assert "--guess" in load(table, *SCORED)
    assert "threshold" not in fitted() and "--guess" in fitted()["notes"]
    assert "--guess" in panum("compare", "d.db", "--model", "psychometric", "--out", "r.html", status=2)
    assert fitted("--guess", guess)["threshold"] == pytest.approx(4, abs=0.05)
    counts = ("fit", "--table", "t.csv", "--x", "level", "--successes", "hit")
    assert "--guess" in panum(*counts, status=2)
    assert panum_json(*counts, "--guess", guess)["threshold"] == pytest.approx(4, abs=0.05)
    assert panum_json(*counts, "--guess", "free")["guess"] == pytest.approx(guess, abs=0.03)
    assert "supersedes 1" in load(table, *SCORED, "--guess", guess)
    assert fitted()["threshold"] == pytest.approx(4, abs=0.05)


def test_seen_or_not_seen_data_show_their_own_guess_rate():
    load("level,hit\n" + "".join(f"{level},{hit}\n" for level, hit in ideal_scores(0)), *SCORED)
    assert fitted()["threshold"] == pytest.approx(4, abs=0.05)


@pytest.mark.parametrize("stray", ["", "3,space,Up\n"])
def test_the_answers_give_the_guess_rate_unless_some_response_is_never_right(stray):
    keys = ["Up", "Down", "Left", "Right"]
    rows = [
        f"{level},{keys[(i + 1 - hit) % 4].lower()},{keys[i % 4]}\n"
        for i, (level, hit) in enumerate(ideal_scores(0.25))
    ]
    load(
        "level,key,answer\n" + "".join(rows) + "2,None,Up\n" + stray,
        "--response",
        "key",
        "--answer",
        "answer",
        "--x",
        "level",
    )
    assert column("d.db", "SELECT count(*) FROM results WHERE status = 'timeout'") == [1]
    if stray:
        assert "threshold" not in fitted()
    else:
        assert fitted()["guess"] == 0.25 and fitted()["threshold"] == pytest.approx(4, abs=0.05)


PSYCHOPY = """\ufeffori,corrAns,trials.thisN,ready.keys,resp.keys,resp.corr,resp.rt,participant,date,
,,,space,,,,Jane Roe,2020-01-01_10h00,
2,left,0,,left,1,0.61,Jane Roe,2020-01-01_10h00,
4,right,1,,['right'],1,[0.52],Jane Roe,2020-01-01_10h00,
2,right,2,,None,0,,Jane Roe,2020-01-01_10h00,
4,left,3,,right,0,0.7,Jane Roe,2020-01-01_10h00,
"""
JSPSYCH = """"rt","response","trial_type","time_elapsed","ori","correct_response","correct"
"2100"," ","html-keyboard-response","2101","","",""
"610","arrowleft","image-keyboard-response","3000","2","ArrowLeft","true"
"520","arrowright","image-keyboard-response","4000","4","ArrowRight","true"
"null","null","image-keyboard-response","6000","2","ArrowRight","false"
"700","arrowright","image-keyboard-response","7000","4","ArrowLeft","false"
"""


@pytest.mark.parametrize(
    "table, mapping",
    [
        (PSYCHOPY, "--response resp.keys --answer corrAns --rt resp.rt"),
        (PSYCHOPY, "--correct resp.corr --rt resp.rt"),
        (JSPSYCH, "--response response --answer correct_response --rt rt"),
        (JSPSYCH, "--correct correct --rt rt"),
    ],
)
def test_psychopy_and_jspsych_files_give_their_trials_and_no_names(table, mapping):
    assert "left out as no trial" in load(table, *mapping.split(), "--x", "ori")
    expected = [("ok", 1, 0.61), ("ok", 1, 0.52), ("timeout", None, None), ("ok", 0, 0.7)]
    assert sql("d.db", "SELECT status, correct, rt_s FROM results ORDER BY seq") == expected
    assert b"Jane" not in Path("d.db").read_bytes()


def test_practice_rows_and_missed_responses_are_no_wrong_answers():
    header = "level,practiceLoop.thisN,part,resp.keys,resp.corr\n"
    trials = "".join(f"{level},,main,left,{hit}\n" for level, hit in ideal_scores(0.5))
    others = (
        "8,0,,left,0\n" * 30 + "8,,Practice 2,left,0\n" * 30 + "8,,main,,0\n" * 30 + "8,,main,None,0\n" * 30
    )
    mapping = ("--x", "level", "--guess", 0.5)
    assert "60 rows" in load(header + others + trials, "--correct", "resp.corr", *mapping)
    assert sql("d.db", "SELECT status, count(*) FROM results GROUP BY 1") == [
        ("ok", 1600),
        ("practice", 60),
        ("timeout", 60),
    ]
    assert panum_json("fit", "--table", "t.csv", "--successes", "resp.corr", *mapping)["trials"] == 1600
    load(
        header + others + trials,
        "--correct",
        "resp.corr",
        *mapping,
        "--where",
        "level=8",
        "--where",
        "part=MAIN",
    )
    assert column("d.db", "SELECT count(*) FROM results WHERE status = 'ok'") == [200]


@pytest.mark.parametrize("mapping", ["--response r.keys --answer answer", "--correct r.corr"])
def test_in_go_no_go_pressing_nothing_is_a_response(mapping):
    load(
        "level,answer,r.keys,r.corr\n1,None,,1\n2,None,space,0\n1,space,None,0\n2,space,space,1\n",
        *mapping.split(),
    )
    assert sql("d.db", "SELECT status, correct FROM results ORDER BY seq") == [
        ("ok", 1),
        ("ok", 0),
        ("ok", 0),
        ("ok", 1),
    ]


def test_the_same_trials_do_not_count_twice_under_another_id_or_saved_by_another_program():
    def table(words):
        return "level,hit\n" + "".join(f"{level},{words[hit]}\n" for level, hit in ideal_scores(0.5))

    load(table("01"), *SCORED, name="jane.csv")
    assert "as jane's" in load(table("01"), *SCORED, "--id", "P02", name="jane.csv", status=2)
    assert "supersedes 1" in load(table("01"), *SCORED, "--id", "P02", "--supersede", name="jane.csv")
    assert "count twice" in load(table(["FALSCH", "WAHR"]), *SCORED, "--id", "P02", status=2)
    assert sql("d.db", "SELECT observer, count(*) FROM results WHERE status = 'ok'") == [("P02", 1600)]


def test_a_unit_of_time_is_known_or_asked_for():
    table = "level,hit,{}\n1,1,650\n2,0,480\n"
    assert "--rt-unit" in load(table.format("rt"), *SCORED, "--rt", "rt", status=2)
    assert "--rt-unit" in load(table.format("rt_s"), *SCORED, "--rt", "rt_s", status=2)
    load(table.format("rt"), *SCORED, "--rt", "rt", "--rt-unit", "ms", name="a.csv")
    load(table.format("RT (ms)"), *SCORED, "--rt", "RT (ms)", name="b.csv")
    assert column("d.db", "SELECT rt_s FROM results") == [0.65, 0.48] * 2


def test_responses_that_could_never_match_their_answers_are_refused():
    table = "level,key,answer\n1,f,left\n1,j,right\n2,f,right\n"
    assert "are not the answers" in load(table, "--response", "key", "--answer", "answer", status=2)


def test_a_row_of_totals_is_no_trial_and_no_condition():
    table = "who,level,hit\nA,1,1\nA,2,0\nA,4,1\nTotal,7,2\n"
    assert "sums up" in load(table, "--response", "hit", "--participant", "who", status=2)
    assert "sums up" in panum("check", write("e.toml", "conditions = 't.csv'\n" + DOTS), status=2)
    load(table.replace("7,2", "1,0"), *SCORED, "--participant", "who")


def test_one_person_is_one_id_and_two_are_two():
    assert '"Zoë"' in load("who,level,hit\nZoë,1,1\nZOË,2,0\n", *SCORED, "--participant", "who", status=2)
    assert "--participant" in load("subject,level,hit\nA,1,1\nB,2,0\n", *SCORED, status=2)
    load("level,hit\n1,1\n2,0\n", *SCORED, name="anna/trials.csv")
    assert "--id" in load("level,hit\n1,0\n2,1\n", *SCORED, name="ben/trials.csv", status=2)
    load("level,hit\n1,0\n2,1\n", *SCORED, "--id", "ben", name="ben/trials.csv")
    assert '"ben"' in load("who,level,hit\nBen,1,1\n", *SCORED, "--participant", "who", status=2)
    assert sorted(column("d.db", "SELECT observer FROM session")) == ["ben", "trials"]


def test_a_later_import_supersedes_an_earlier_one_and_both_stay():
    rows = [f"{'AB'[i % 2]},{i % 5},{'ud'[i % 3 % 2]},{'ud'[i // 2 % 2]},0.{100 + i}\n" for i in range(40)]
    table = "who,level,key,answer,rt\n" + "".join(rows)
    wrong = ("--response", "key", "--x", "level", "--rt", "rt")
    right = (*wrong, "--answer", "answer", "--participant", "who")
    load(table, *wrong)
    assert "supersedes 1" in load(table, *right)
    assert "2 sessions there already" in load(table, *right)
    corrected = table.replace("0.107", "0.777")
    assert "--supersede" in load(corrected, *right, status=2)
    assert "supersedes 1" in load(corrected, *right, "--supersede")
    assert sql("d.db", "SELECT status, count(*) FROM results GROUP BY 1") == [("ok", 40), ("voided", 60)]
    assert [row["observer"] for row in panum_json("fit", "d.db")["observers"]] == ["A", "B"]
    panum("export", "d.db", "--out", "out")
    assert len(rows_of("out/trials.csv")) == 40 and "0.777" in Path("out/trials.csv").read_text()
    assert "supersedes 1" in load(table, *right, "--supersede")
    assert column("d.db", "SELECT count(*) FROM results WHERE status = 'ok' AND rt_s = 0.107") == [1]


@pytest.mark.parametrize("style", [[], ["--separator", ";", "--decimal", ","]])
def test_an_export_comes_back_with_its_statuses_and_kinds(style):
    design = sets("practice.trials=3", "catch.one_in=4")
    panum(
        "simulate",
        write("e.toml", DOTS),
        *design,
        "--model",
        "v1",
        "--model",
        "psychometric",
        "--observers",
        2,
        "--db",
        "m.db",
    )
    panum("export", "m.db", "--out", "out", *style)
    panum("import", "out/trials.csv", "--db", "d.db", "--x", "size")
    query = "SELECT observer, kind, seq, status, response, correct, block, factors ->> 'side' FROM results"
    assert sorted(sql("d.db", query)) == sorted(sql("m.db", query))
    assert "4 sessions there already" in panum("import", "out/trials.csv", "--db", "m.db")


def test_names_in_any_script_are_kept_and_what_is_left_out_is_said():
    notes = load(
        "视差,对比,Größe,a.b,a b,,hit,Alter\n1,0.5,2,1,3,x,0,31\n2,0.8,3,2,4,,1,31\n",
        "--correct",
        "hit",
        "--x",
        "视差",
    )
    assert "column 6 has no name" in notes and "Alter" in notes
    panum("fit", "d.db", "--x", "Größe")
    panum("export", "d.db", "--out", "out", "--separator", ";")
    assert Path("out/trials.csv").read_bytes().startswith(b"\xef\xbb\xbfsession;")
    assert list(rows_of("out/trials.csv", delimiter=";")[0])[9:14] == [
        "视差",
        "对比",
        "größe",
        "a_b",
        "a_b_2",
    ]


def test_a_file_whose_name_is_not_utf8_is_read():
    name = os.fsdecode(b"caf\xe9.csv")
    assert "--id" in load("level,hit\n1,1\n2,0\n", *SCORED, name=name, status=2)
    load("level,hit\n1,1\n2,0\n", *SCORED, "--id", "P1", name=name)
    panum("simulate", write(os.fsdecode(b"\xe9.toml"), DOTS), "--model", "psychometric", "--db", "d.db")
    assert len(panum_json("list", "d.db")["sessions"]) == 2
    panum("export", "d.db", "--out", "out", "--format", "jsonl")


def workbook(name="t.xlsx"):
    with xlsxwriter.Workbook(name) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["who", "level", "hit", "day", "sum", "clock"])
        for row in (1, 2):
            sheet.write(row, 0, 7, book.add_format({"num_format": "000"}))
            sheet.write(row, 1, 2 * row, book.add_format({"num_format": '[Red]General" ms"'}))
            sheet.write(row, 2, row % 2)
            sheet.write_datetime(
                row, 3, datetime.date(2025, 1, row), book.add_format({"num_format": "m/d;@"})
            )
            sheet.write_formula(row, 4, f"=B{row + 1}*2")
            sheet.write(row, 5, 0.25 * row, book.add_format({"num_format": "[h]:mm:ss.0"}))
    return name


def with_prefixes(name):
    with zipfile.ZipFile(name) as plain, zipfile.ZipFile("prefixed.xlsx", "w") as prefixed:
        for part in plain.namelist():
            xml = plain.read(part).decode()
            if part.startswith("xl/") and "theme" not in part and "_rels" not in part:
                xml = re.sub(r"<(/?)(\w+[ />])", r"<\1s:\2", xml).replace("xmlns=", "xmlns:s=")
            prefixed.writestr(part, xml.replace("r:id", "rel:id").replace("xmlns:r=", "xmlns:rel="))
    return "prefixed.xlsx"


@pytest.mark.parametrize("save", [workbook, lambda: with_prefixes(workbook())])
def test_a_workbook_is_read_as_excel_shows_it_and_refused_only_by_a_cell_that_is_used(save):
    arguments = ("import", save(), "--db", "d.db", "--participant", "who", "--correct", "hit", "--x")
    for name, words in (("day", '"2025-01-01" is a date'), ("sum", "never calculated"), ("clock", "a time")):
        assert (
            f'row 2, column "{name}"' in (message := panum(*arguments, name, status=2)) and words in message
        )
    panum(*arguments, "level")
    assert sql("d.db", "SELECT observer, factors ->> 'level' FROM results") == [("007", 2), ("007", 4)]

    experiment = write("e.toml", f"conditions = '{save()}'\n" + DOTS)
    panum("simulate", experiment, "--model", "psychometric", "--db", "m.db")
    assert set(column("m.db", "SELECT factors ->> 'day' FROM results")) == {"2025-01-01", "2025-01-02"}
    assert "is a date" in panum("check", experiment, *sets("phase.dots.layer[0].pattern='= day'"), status=2)


@pytest.mark.parametrize(("option", "known_mm"), [((), None), (("--ipd-mm", 61), 61)])
def test_an_eye_separation_is_never_made_up(option, known_mm):
    load("level,hit\n1,0\n2,1\n", *SCORED, *option)
    assert panum_json("list", "d.db")["sessions"][0]["ipd_mm"] == known_mm
    assert ("unknown" in panum("list", "d.db")) == (known_mm is None)
    panum("export", "d.db", "--out", "out")
    panum("export", "d.db", "--format", "bids", "--out", "bids")
    rows = rows_of("out/sessions.csv")
    rows += rows_of("bids/participants.tsv", delimiter="\t")
    assert [row["ipd_mm"] for row in rows] == (["61", "61"] if known_mm else ["", "n/a"])


def judged_distances(**ipds_mm):
    rows = [
        f"{who},{cm},{cm * (0.8 + i / 50):.1f},{ipd}"
        for who, ipd in ipds_mm.items()
        for cm in (25, 40, 60, 90)
        for i in range(10)
    ]
    return "\n".join(["who,cm,said,IPD mm", *rows])


AS_DISTANCES = ("--participant", "who", "--response", "said", "--distance-cm", "cm")


def separations(database):
    sessions = panum_json("list", database)["sessions"]
    return [one["ipd_mm"] for one in sessions if "superseded" not in one]


def test_each_persons_eye_separation_is_read_corrected_and_owned_up_to():
    table = judged_distances(A=58, B=70, C="NA")
    load(table, *AS_DISTANCES)
    assert separations("d.db") == [58, 70, None]
    notes = [" ".join(one["notes"]) for one in panum_json("fit", "d.db")["observers"]]
    assert ["taken as 65 mm" in note for note in notes] == [False, False, True]
    assert "of C is unknown" in panum_and_notes("fit", "d.db", "--out", "r.html")
    load(table, *AS_DISTANCES, "--ipd-mm", 65)
    assert separations("d.db") == [65, 65, 65]
    assert "from 30 to 100 mm" in load(judged_distances(D=6.3), *AS_DISTANCES, status=2)


def test_an_export_keeps_the_eye_separation_and_counts_once_beside_its_original():
    load(judged_distances(A=58), *AS_DISTANCES)
    panum("export", "d.db", "--out", "out")
    again = ("import", "out/trials.csv", "--distance-cm", "cm", "--db")
    panum(*again, "copy.db")
    assert separations("copy.db") == [58]
    assert "another eye separation" in panum(*again, "d.db", "--ipd-mm", 70, status=2)
    panum("merge", "copy.db", "d.db", "--db", "both.db")
    reports = [panum_json("fit", name, "--out", f"{name}.html") for name in ("d.db", "copy.db", "both.db")]
    assert reports[0]["group"] == reports[1]["group"] == reports[2]["group"]
