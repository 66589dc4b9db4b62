"""A tracker with a clock of its own, whose eyes converge at a steady rate. No person's data.

It also writes what an EyeLink and a Pupil Core would have recorded, and fails on request: once for
each file named `die`, `stall` or `babble` that appears.
"""

import math
import os
import select
import sys
import time

DEG_PER_S, PX_PER_DEG = 0.5, 28


def now_us():
    return time.monotonic_ns() // 1000 + 123_456_789


def asked(fault):
    return os.path.exists(fault) and not os.remove(fault)


with (
    open("eyes.asc", "a", 1) as asc,
    open("gaze_positions.csv", "a", 1) as pupil,
    open("annotations.csv", "a", 1) as notes,
):
    asc.write("MSG 1 GAZE_COORDS 0.00 0.00 799.00 599.00\nSTART 1 LEFT RIGHT SAMPLES\n")
    if not pupil.tell():
        pupil.write(
            "gaze_timestamp," + ",".join(f"gaze_normal{eye}_{axis}" for eye in "01" for axis in "xyz") + "\n"
        )
        notes.write("timestamp,label\n")
    start_ms = last_ms = now_us() // 1000
    unread = b""
    while not asked("die"):
        if asked("stall"):
            time.sleep(100)
        if asked("babble"):
            print("hello", flush=True)
        if select.select([0], [], [], 0.002)[0]:
            if not (more := os.read(0, 4096)):
                sys.exit()
            *lines, unread = (unread + more).split(b"\n")
            for line in map(bytes.decode, lines):
                if line == "time":
                    print("time", now_us(), flush=True)
                elif line.startswith("mark "):
                    asc.write(f"MSG {now_us() // 1000} {line[5:]}\n")
                    notes.write(f"{now_us() / 1e6:.6f},{line[5:]}\n")
        while last_ms + 4 <= now_us() // 1000:
            last_ms += 4
            half = DEG_PER_S * (last_ms - start_ms) / 2000
            half_px = half * PX_PER_DEG
            asc.write(f"{last_ms}\t{200 + half_px:.3f}\t300\t900\t{600 - half_px:.3f}\t300\t900\n")
            slope = math.tan(math.radians(half))
            pupil.write(f"{last_ms / 1000:.3f},{-slope},0,1,{slope},0,1\n")
            if "--markers-only" not in sys.argv:
                print("sample", 1000 * last_ms, half, 0, -half, 0, flush=True)
sys.exit("the camera was unplugged")
