"""One made-up eye movement, a convergence of 30 arcmin, in each form that trackers write."""

import gzip
import math
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lab import (
    PANUM,
    SANITIZED,
    column,
    panum,
    panum_and_notes,
    panum_json,
    reference_data,
    rig,
    rows_of,
    sql,
    write,
)

EXPERIMENT = """
checks = []
repeats = 3
phase = [{ name = "fixate", duration_ms = 150 }, { name = "step", duration_ms = 300 }]
task = { type = "none" }
measures.vergence = { type = "vergence", phase = "step", window_ms = [200, 280] }
"""
BRIDGE = """import sys, time
marks = open("marks", "w", 1)
for line in sys.stdin:
    if line == "time\\n": print("time", time.monotonic_ns() // 1000, flush=True)
    if line.startswith("mark "): marks.write(line[5:])"""
TRUE = pytest.approx([30] * 3, abs=0.1)


class Session:
    """Times are seconds on the tracker's clock, which is 100 s ahead."""

    def __init__(self, desktop):
        write("bridge.py", BRIDGE)
        panum("allow", command := f"{sys.executable} bridge.py")
        mirrors = "left.flip_horizontal = true\nright.flip_horizontal = true\n"
        rig(more=mirrors + f"tracker = {{ command = '{command}', samples = false, stall_ms = 5000 }}")
        desktop().run(write("e.toml", EXPERIMENT)).finish()
        self.marks = [
            (int(line.split()[3]) / 1e6 + 100, line) for line in Path("marks").read_text().splitlines()
        ]
        onsets_us = column("p.db", "SELECT min(shown_us) FROM frame WHERE phase = 'step' GROUP BY seq")
        self.onsets = [onset / 1e6 + 100 for onset in onsets_us]

    def within(self, time, start, end):
        return any(onset + start < time < onset + end for onset in self.onsets)

    def samples(self, hz):
        """Each time, and how far each eye has turned in."""
        first, last = self.marks[0][0] - 0.3, self.marks[-1][0] + 0.3
        return [
            (first + i / hz, 0.25 * self.within(first + i / hz, 0.1, 0.3))
            for i in range(int((last - first) * hz))
        ]

    def eyelink(self, kind="GAZE", per_deg=28, late_ms=0):
        """In the mirrors, turning in is turning outwards on the screen."""
        lines = [
            (time, f"MSG\t{round(1000 * time) + late_ms} {late_ms or ''} {text}") for time, text in self.marks
        ]
        for time, turn in self.samples(500):
            eyes = "".join(f"{side * per_deg * turn:.2f}\t0\t900\t" for side in (-1, 1))
            lines.append((time, f"{round(1000 * time)}\t{eyes}....."))
        start = f"START\t1 LEFT RIGHT SAMPLES\nSAMPLES {kind} LEFT RIGHT RATE 500\n"
        return start + "".join(line + "\n" for _, line in sorted(lines))

    def core(self, strays=False, blink=False):
        write(
            "annotations.csv", "timestamp,label\n" + "".join(f"{time},{text}\n" for time, text in self.marks)
        )
        lines = [
            "gaze_timestamp,confidence,"
            + ",".join(f"gaze_normal{eye}_{axis}" for eye in "01" for axis in "xyz")
        ]
        for i, (time, turn) in enumerate(self.samples(200)):
            x = math.tan(math.radians(turn))
            if strays and i % 7 == 0:
                lines.append(f"{time + 0.002 * (i % 2)},0.9,{-x},0,1,,,")
            lines.append(f"{time},{0.1 if blink and self.within(time, 0.1, 0.22) else 0.99},{-x},0,1,{x},0,1")
        return "\n".join(lines) + "\n"

    def neon(self, eyelids=False):
        def ns(time):
            return 1_750_000_000 * 10**9 + round(time * 1e9)

        write(
            "events.csv",
            "timestamp [ns],name\n" + "".join(f"{ns(time)},{text}\n" for time, text in self.marks),
        )
        self.blinks = (
            "start timestamp [ns],end timestamp [ns]\n"
            + f"{ns(self.onsets[1] + 0.2)},{ns(self.onsets[1] + 0.25)}\n"
        )
        names = [f"optical axis {eye} {axis}" for eye in ("left", "right") for axis in "xyz"]
        lines = [",".join(["timestamp [ns]", *names, *["eyelid aperture left [mm]"] * eyelids])]
        for time, turn in self.samples(200):
            x = math.tan(math.radians(turn))
            lines.append(
                f"{ns(time)},{x},0,1,{-x},0,1" + f",{0.3 if self.within(time, 0.2, 0.25) else 9}" * eyelids
            )
        return "\n".join(lines) + "\n"


@pytest.fixture
def session(desktop):
    return Session(desktop)


def measured(database="copy.db"):
    return column(
        database, "SELECT coalesce(measures ->> 'gaze_rejected', measures ->> 'vergence') FROM results"
    )


def attach(name, text):
    shutil.copy("p.db", "copy.db")
    Path(name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    panum("import", name, "--db", "copy.db")
    return measured()


def test_every_form_gives_the_true_vergence_and_blinks_only_where_there_are_blinks(session):
    assert attach("gaze.asc", session.eyelink()) == TRUE
    assert attach("href.asc", session.eyelink("HREF", 15000 * math.radians(1))) == TRUE
    assert attach("late.asc", session.eyelink(late_ms=150)) == TRUE
    assert attach("cut.asc.gz", session.eyelink()[:-18]) == TRUE
    assert attach("mac.asc", session.eyelink().replace("\n", "\r")) == TRUE
    assert attach("core.csv", session.core(strays=True)) == TRUE
    assert attach("core.csv.gz", session.core().replace(",", ";").replace(".", ",")[:-9]) == TRUE
    assert attach("core.csv", session.core(strays=True, blink=True)) == ["blink"] * 3
    assert attach("neon.csv", session.neon(eyelids=True)) == ["blink"] * 3
    assert "blinks cannot be found" in panum_and_notes(
        "import", write("neon.csv", session.neon()), "--db", "copy.db"
    )
    write("blinks.csv", session.blinks)
    assert attach("neon.csv", session.neon()) == [pytest.approx(30), "blink", pytest.approx(30)]


def test_a_good_recording_supersedes_a_poor_one_and_both_stay(session):
    assert attach("poor.csv", session.core(blink=True)) == ["blink"] * 3
    [poor] = column("copy.db", "SELECT count(*) FROM gaze")
    assert "supersedes the earlier gaze of 3 trials" in panum(
        "import", write("good.asc", session.eyelink()), "--db", "copy.db"
    )
    assert measured() == TRUE
    [good] = column("copy.db", "SELECT count(*) FROM gaze WHERE left_h_deg IS NOT NULL")
    assert column("copy.db", "SELECT count(*) FROM sample") == [poor + good]
    assert "3 had gaze already" in panum("import", "good.asc", "--db", "copy.db")
    panum("export", "copy.db", "--out", "out")
    assert len(Path("out/gaze.csv").read_text().splitlines()) == 1 + good


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more address space")
def test_a_long_recording_is_read_in_constant_memory(session):
    """Its 100 MB of text would not fit beside the program."""
    header, rest = session.core().split("\n", 1)
    normal = ",0.0123456789,0.0123456789,0.9987654321"
    with open("long.csv", "w") as file:
        file.write(header + "\n")
        file.writelines(f"{i / 400 - 3600:.4f},0.99{normal}{normal}\n" for i in range(1_200_000))
        file.write(rest)
    limit = 60_000_000
    subprocess.run(
        [PANUM, "import", "long.csv", "--db", "p.db"],
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
    )
    assert measured("p.db") == TRUE


def recording_by_another_program():
    """Vergence ramps at 2 deg/s times the step, from 100 ms after the onset, at 30 px/deg."""
    lines = []
    for trial, step in enumerate([1, -1, 1, -1, 1]):
        start = 10_000 * (trial + 1)
        lines += [f"MSG {start} TRIALID {trial}", f"START {start} LEFT RIGHT SAMPLES EVENTS"]
        lines += [f"MSG {start + 508} 8 step_onset"] * (trial < 4)
        for ms in range(0, 1200, 2):
            half_px = 30 * step * max(0, ms - 600) / 1000
            lines.append(f"{start + ms}\t{500 + half_px:.2f}\t400\t900\t{500 - half_px:.2f}\t400\t900")
        lines += [
            f"END {start + 1200} SAMPLES EVENTS RES 30.00 30.00",
            f"MSG {start + 1201} !V TRIAL_VAR step {step}",
        ]
    return write("S01.asc", "\n".join(lines) + "\n")


def test_another_programs_eyelink_recording_is_analysed_by_its_own_messages():
    command = ("import", recording_by_another_program(), "--db", "p.db", "--x", "step", "--window-ms")
    assert "include step_onset" in panum(*command, "200,300", "--onset", "begin", status=2)
    assert "imported 5 trials" in panum(*command, "300,400", "--onset", "STEP_ONSET")
    assert "there already" in panum(*command, "300,400", "--onset", "step_onset")
    assert "supersedes" in panum(*command, "200,300", "--onset", "step_onset")
    means = {}
    for y in ("vergence_arcmin", "vergence_velocity_arcmin_per_s", "vergence_latency_ms"):
        group = panum_json("fit", "p.db", "--y", y, "--out", f"{y}.html")["group"]
        means[y] = [row["mean"] for row in group]
    assert list(means.values()) == [
        pytest.approx(pair, rel=0.02) for pair in ([-18, 18], [-120, 120], [100, 100])
    ]
    assert "would count twice" in panum(*command, "200,300", "--onset", "step_onset", "--id", "S02", status=2)
    write("S01.asc", Path("S01.asc").read_text()[:-20000])
    assert "would count twice" in panum(*command, "200,300", "--onset", "step_onset", status=2)
    assert "excludes" in panum(*command, "200,300", "--onset", "step_onset", "--rt", "rt", status=2)
    panum("export", "p.db", "--out", "out")
    assert [row["status"] for row in rows_of("out/trials.csv")] == ["ok"] * 4 + ["aborted"]


def test_a_real_eyelink_recording_is_read_by_its_messages():
    recording = reference_data("eyetracking/bino1000.asc")
    panum(
        "import",
        recording,
        "--db",
        "p.db",
        "--onset",
        "Target_display",
        "--window-ms",
        "0,60",
        "--x",
        "direction",
    )
    found = sql("p.db", "SELECT factors ->> 'direction', measures ->> 'vergence_arcmin' FROM results")
    assert len(found) == recording.read_text().count("TRIALID") and all(direction for direction, _ in found)
    assert any(arcmin is not None and abs(arcmin) < 10 for _, arcmin in found)
