"""Desktops that behave more like a lab's than a plain Xvfb does."""

import re
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from lab import BUILD, Desktop, read_xwd, until, write

KEY_CODES = {"Escape": 1, "Return": 28, "f": 33, "j": 36, "space": 57, "4": 5, "2": 3}


class Verified:
    """For a desktop whose timing Panum should accept."""

    timing_options = ()

    def run(self, *arguments, **options):
        """A busy machine may rightly fail the test at the start, so that is tried again."""
        for _ in range(10):
            sitting = super().run(*arguments, ready=None, **options)
            until(lambda it=sitting: "ready" in it.output or it.process.poll() is not None)
            if "came late" not in sitting.output and "frames a second" not in sitting.output:
                break
        return sitting


def use_wayland(desktop):
    """A socket's path must be short."""
    desktop.runtime = tempfile.TemporaryDirectory()
    desktop.env["XDG_RUNTIME_DIR"] = desktop.runtime.name
    # The software renderer then draws on Panum's own thread, which has its priority.
    desktop.env["LP_NUM_THREADS"] = "0"


class VirtualMonitor(Verified, Desktop):
    """tests/stand_ins/virtual_monitor/main.cpp describes it."""

    def __init__(self, folder, width, height, **settings):
        self.use_folder(folder)
        use_wayland(self)
        self.env["WAYLAND_DISPLAY"] = "monitor"
        words = [f"{name}={value}" for name, value in (settings | {"width": width, "height": height}).items()]
        with (folder / "monitor.log").open("w") as log:
            command = [BUILD / "virtual_monitor", "monitor", *words]
            self.server = subprocess.Popen(
                command, env=self.env, stdin=subprocess.PIPE, stdout=log, text=True
            )
        until(lambda: self.lines("ready"))

    def send(self, line):
        self.server.stdin.write(line + "\n")
        self.server.stdin.flush()

    def press(self, *keys):
        for key in keys:
            self.send(f"key {KEY_CODES[key]}")

    def lines(self, kind):
        *whole, _ = (self.folder / "monitor.log").read_text().split("\n")
        return [line.split()[1:] for line in whole if line.split()[0] == kind]

    def shown(self, output=0):
        rows = np.array(self.lines("shown"), int).reshape(-1, 7)
        _, time_ns, refresh, left, middle, right, blue_px = rows[rows[:, 0] == output].T
        return SimpleNamespace(
            us=time_ns / 1000, refresh=refresh, left=left, middle=middle, right=right, blue_px=blue_px
        )

    def drops_us(self, output=0):
        return np.array(
            [int(time_ns) / 1000 for number, time_ns in self.lines("dropped") if int(number) == output]
        )

    def keys_us(self):
        return np.array([int(time_ns) / 1000 for _, time_ns in self.lines("key")])

    def screenshot(self, output=0):
        earlier = len(self.lines("saved"))
        self.send(f"save {output} {self.folder}/shot.ppm")
        until(lambda: len(self.lines("saved")) > earlier)
        header, pixels = (self.folder / "shot.ppm").read_bytes().split(b"\n", 1)
        width, height = map(int, header.split()[1:3])
        return np.frombuffer(pixels, np.uint8).reshape(height, width, 3).astype(int)


class Weston(Desktop):
    """Another project's compositor, in a window of Xvfb. It paces frames with a timer."""

    def __init__(self, folder, width, height):
        super().__init__(folder, width, height)
        use_wayland(self)
        self.helper(
            *("weston", "--backend=x11-backend.so", "--use-pixman", "--no-config", "--shell=kiosk-shell.so"),
            *(
                "--socket=weston",
                f"--width={width}",
                f"--height={height}",
                f"--log={folder}/weston.log",
                "--logger-scopes=timeline",
            ),
        )
        until(Path(self.runtime.name, "weston").exists)
        self.env["WAYLAND_DISPLAY"] = "weston"

    def refreshes_us(self):
        """From Weston's own record."""
        found = re.findall(r'"vblank_monotonic":\[(\d+), (\d+)\]', (self.folder / "weston.log").read_text())
        return np.array(found, int).reshape(-1, 2) @ [1e6, 1e-3]


XORG_SETTINGS = """
Section "ServerFlags"
  Option "AutoAddDevices" "off"
  Option "AutoAddGPU" "off"
EndSection
Section "Device"
  Identifier "card"
  Driver "dummy"
  VideoRam 32000
EndSection
Section "Screen"
  Identifier "desktop"
  Device "card"
  SubSection "Display"
    Virtual 1600 600
  EndSubSection
EndSection
"""


class TwoOutputs(Desktop):
    """Xorg with two monitors of 800 x 600, side by side."""

    def __init__(self, folder, width, height):
        assert (width, height) == (800, 600)
        self.use_folder(folder)
        settings = write(folder / "xorg.conf", XORG_SETTINGS)
        self.start_x(
            "/usr/lib/xorg/Xorg",
            "-config",
            settings,
            "-logfile",
            folder / "xorg.log",
            "-sharevts",
            "-novtswitch",
        )
        self.xrandr("--addmode DUMMY1 800x600")
        self.xrandr(
            "--output DUMMY0 --mode 800x600 --primary --output DUMMY1 --mode 800x600 --right-of DUMMY0"
        )
        self.xrandr("--query")  # only then does the driver call it connected

    def xrandr(self, words):
        subprocess.run(["xrandr", *words.split()], env=self.env, check=True, stdout=subprocess.DEVNULL)

    def screenshot(self):
        return read_xwd(subprocess.check_output(["xwd", "-root", "-silent"], env=self.env))


def with_driver(desktop, **settings):
    """Gives an X desktop vsync. tests/stand_ins/glx_driver.cpp describes the settings."""
    kept = {name: value for name, value in desktop.env.items() if not name.startswith("DRIVER_")}
    desktop.env = kept | {f"DRIVER_{name.upper()}": str(value) for name, value in settings.items()}
    desktop.env |= {"LD_PRELOAD": str(BUILD / "tests/libglx_driver.so"), "LP_NUM_THREADS": "0"}
    desktop.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
    return desktop
