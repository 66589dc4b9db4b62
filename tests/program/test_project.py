"""The project as a whole: its layers, its manual and its packages."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from lab import BUILD, PANUM, ROOT, SANITIZED, column, panum, panum_json, until, write

# From the most particular folder to the most general: its library, and those that it may include.
BASE = {"base"}
ENGINE = BASE | {"stimuli", "engine"}
EVERYTHING = ENGINE | {"models", "display", "paradigms", "analysis", "sessions"}
LAYERS = {
    "stimuli/base/": ("base", BASE),
    "stimuli/": ("stimuli", BASE | {"stimuli"}),
    "models/": ("models", BASE | {"models"}),
    "engine/display/": ("display", ENGINE | {"display"}),
    "engine/": ("engine", ENGINE),
    "paradigms/": ("paradigms", ENGINE | {"paradigms"}),
    "sessions/analysis/": ("analysis", BASE | {"models", "analysis"}),
    "sessions/cli/": ("cli", EVERYTHING | {"cli"}),
    "sessions/": ("sessions", EVERYTHING),
}
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def layer_of(path):
    return next(layer for folder, layer in LAYERS.items() if path.startswith(folder))


def blocks(page, language):
    return re.findall(rf"^```{language}(?: (\S+))?\n(.*?)^```", page.read_text(), re.S | re.M)


def test_each_library_includes_only_those_below_it():
    sources = [
        path
        for top in ("stimuli", "models", "engine", "paradigms", "sessions")
        for path in (ROOT / top).rglob("*.?pp")
    ]
    assert len(sources) > 100
    for path in sources:
        name, allowed = layer_of(str(path.relative_to(ROOT)))
        text = path.read_text()
        assert {layer_of(header)[0] for header in re.findall(r'#include "(.*)"', text)} <= allowed, path
        assert name == "display" or not re.search(r"#include <(SDL|GL/|X11)", text), path
        assert name == "sessions" or not re.search(r"#include <(sqlite|SQLite)", text), path


def test_the_reference_page_is_the_programs_own():
    assert (ROOT / "docs/reference.md").read_text() == panum("reference")


def test_links_in_the_manual_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), f"{page}: {target}"


def test_every_shipped_experiment_can_be_copied_and_fits_a_one_hour_sitting():
    names = [
        entry["name"] for entry in panum_json("list")["experiments"] if not entry["name"].startswith("beast")
    ]
    for name in names:
        panum("init", name, "study")
        rig = (
            "near-stereoscope"
            if "viguier" in name
            else "anaglyph"
            if name.startswith("nearest")
            else "stereoscope"
        )
        found = panum_json("check", f"study/{name}.toml", "--rig", rig, "--no-audit")
        assert found["minutes"] < 50 and not any("depends on" in line for line in found["warnings"]), name
    assert "already exists" in panum("init", names[0], "study", status=2)


# Xvfb has no vsync, and the keys below cannot pass the opening checks.
STAND_IN_FOR_A_LAB = r"""
panum() {
  case "$1 ${2:-}" in
    "rig new") printf '\n\n\n250\n150\n500\n\n' | command panum "$@" ;;
    "rig test") command panum "$@" --seconds 0.2 | grep "NOT FIT" ;;
    run*) command panum "$@" --unverified-timing --set 'checks=[]' --set repeats=1 ;;
    *) command panum "$@" ;;
  esac
}
"""


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_the_commands_in_the_manual_run(page, desktop):
    """Each block marked sh runs, after each that has a file name has been saved under it."""
    for name, text in blocks(page, "(?:toml|python|csv)"):
        if name:
            write(name, text)
    script = "".join(text for _, text in blocks(page, "sh"))
    screen = desktop(1000, 600)
    env = screen.env | {
        "PATH": f"{BUILD}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "models/python"),
    }
    shell = subprocess.Popen(["bash", "-euc", STAND_IN_FOR_A_LAB + script], env=env, stdin=subprocess.DEVNULL)
    until(lambda: time.sleep(0.05) or screen.press("space", "Down") or shell.poll() is not None, 1000)
    assert shell.returncode == 0


def test_every_command_and_option_that_the_manual_names_exists():
    manual = panum("man").replace("\\-", "-").replace("\\&", "")
    options = {
        part.split("\n")[0]: set(re.findall(r"^\.B (--\S+)", part, re.M))
        for part in manual.split(".SS panum ")[1:]
    }
    lines = [
        line for page in PAGES for line in re.findall(r"(?:^|`)panum ([a-z][^`#\n]*)", page.read_text(), re.M)
    ]
    assert len(lines) > 40
    for line in lines:
        commands = [name for name in options if line.startswith(name) or name.startswith(line.strip())]
        assert commands and set(re.findall(r" (--[a-z-]+)", line)) <= options[commands[0]], line


@pytest.mark.skipif(SANITIZED, reason="the outside project would need the same flags")
def test_a_cpp_model_builds_against_the_installed_libraries(tmp_path):
    for language in ("cpp", "cmake"):
        [(name, text)] = blocks(ROOT / "docs/own-models.md", language)
        write(f"mine/{name}", text)
    for command in (
        ["cmake", "--install", BUILD, "--prefix", tmp_path / "prefix"],
        ["cmake", "-S", "mine", "-B", "mine/build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix"],
        ["cmake", "--build", "mine/build"],
        ["mine/build/my_model"],
    ):
        subprocess.run(command, check=True)
    assert column(
        "mine.db", "SELECT count(*) FROM results WHERE observer = 'triangulator' AND status = 'ok'"
    ) == [280]
    assert panum_json("fit", "mine.db")["observers"][0]["trials"] == 280


@pytest.mark.skipif(
    SANITIZED or not shutil.which("dpkg-shlibdeps") or not shutil.which("file"), reason="needs dpkg-dev"
)
def test_the_package_holds_a_program_that_works_anywhere_with_its_manual_and_completion(tmp_path):
    subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path], check=True)
    [package] = Path().glob("panum_*.deb")
    depends = subprocess.check_output(["dpkg-deb", "-f", package, "Depends"], text=True)
    assert all(name in depends for name in ("gnuplot", "libsdl2", "libsqlite3", "libtbb"))
    subprocess.run(["dpkg-deb", "-x", package, "root"], check=True)
    assert "dead-leaves-contrast" in subprocess.check_output(["root/usr/bin/panum", "list"], text=True)
    assert str(ROOT).encode() not in Path("root/usr/bin/panum").read_bytes()
    assert Path("root/usr/share/man/man1/panum.1").read_text() == subprocess.check_output(
        [PANUM, "man"], text=True
    )
    for words, expected in (
        ("sweep st", "status"),
        ("run x --unv", "--unverified-timing"),
        ("simulate x --model bay", "bayes-distance"),
    ):
        script = f"""source root/usr/share/bash-completion/completions/panum
            COMP_WORDS=(panum {words}); COMP_CWORD={len(words.split())}; _panum; echo "${{COMPREPLY[@]}}" """
        assert subprocess.check_output(["bash", "-c", script], text=True).strip() == expected
