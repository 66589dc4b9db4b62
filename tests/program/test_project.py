"""The project as a whole: its layers, its manual and its packages."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from lab import BUILD, PANUM, ROOT, SANITIZED, blocks, panum, panum_json, rows_of, until, write

TOP = ("stimuli", "models", "engine", "paradigms", "sessions")
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def library_folders():
    """Each folder that is a CMake target, with all that it may include."""
    reach = {}
    for line in (BUILD / "folders.txt").read_text().splitlines():
        folder, *uses = filter(None, line.split(";"))
        # Each uses only earlier ones, so a cycle is a KeyError.
        reach[folder] = {folder}.union(*(reach[used] for used in uses))
    return reach


def folder_of(path):
    """Optional parts, one system's code, and the program's main belong to the folder above."""
    return re.sub(r"(/(absent|meshes|program|linux|windows))+$", "", str(Path(path).parent))


def sources():
    return [path.relative_to(ROOT) for top in TOP for path in (ROOT / top).rglob("*.?pp")]


def test_every_source_is_in_a_library_that_includes_only_those_below_it():
    reach = library_folders()
    assert len(sources()) > 100
    for path in sources():
        folder, text = folder_of(path), (ROOT / path).read_text()
        if folder == "sessions/python" and not (BUILD / "python").exists():
            continue
        assert {folder_of(header) for header in re.findall(r'#include "(.*)"', text)} <= reach[folder], path
        assert folder == "engine/display" or not re.search(r"#include <(SDL|GL/|X11)", text), path
        assert folder == "sessions/store" or not re.search(r"#include <(sqlite|SQLite)", text), path
    assert [folder for folder in reach if "sessions/showcase" in reach[folder]] == [
        "sessions/showcase",
        "sessions/app",
        "sessions/cli",
    ]


def test_general_code_compares_no_name_of_a_layer_task_procedure_or_model():
    reference = panum("reference")
    groups = [
        re.search(rf"^## {group}\n(.*?)^## ", reference, re.S | re.M)[1]
        for group in ("Procedures", "Layers", "Tasks", "Models")
    ]
    # These are also plain words, which options and settings use.
    names = set(re.findall(r"^### (\S+)", "".join(groups), re.M)) - {"none", "text"}
    assert len(names) > 25
    name = '"(?:' + "|".join(map(re.escape, names)) + ')"'
    for path in sources():
        # A preset of V1, a function of expressions, a method of fitting and a texture have such names too.
        text = re.sub(
            r'preset == "cross"|before == "choice"|method == "psychometric"|texture == "dots"',
            "",
            (ROOT / path).read_text(),
        )
        assert not re.search(rf"[=!]= {name}|{name} [=!]=", text), path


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
def test_the_manuals_cpp_models_build_against_the_installed_libraries_and_one_is_fitted_and_ranked(tmp_path):
    page = ROOT / "docs/own-models.md"
    for name, text in blocks(page, "(?:cpp|cmake)"):
        write(f"mine/{name}", text)
    for command in (
        ["cmake", "--install", BUILD, "--prefix", tmp_path / "prefix"],
        ["cmake", "-S", "mine", "-B", "mine/build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix"],
        ["cmake", "--build", "mine/build"],
        ["mine/build/my_model"],
    ):
        subprocess.run(command, check=True)
    assert panum_json("fit", "mine.db")["observers"][0]["trials"] == 280

    def my_panum(*arguments):
        return subprocess.check_output(["mine/build/my_panum", *arguments], text=True)

    my_panum("simulate", "convergence-distance", "--model", "triangulator:gain=1.41", "--db", "lab.db")
    models = ("--model", "bayes-distance", "--model", "triangulator", "--fit", "none")
    found = json.loads(my_panum("compare", "lab.db", *models, "--fit", "gain", "--out", "lab.html", "--json"))
    best, other = found["ranking"]
    assert best["model"] == "triangulator" and other["behind_best_ci95"][0] > 0
    assert best["fitted"][0]["values"]["gain"] == pytest.approx(1.41, rel=0.03)
    power = json.loads(my_panum("power", "convergence-distance", *models, "--observers", "4", "--json"))
    assert {entry["model"] for entry in power["wins"]} == {"bayes-distance", "triangulator"}
    my_panum(
        "sweep",
        "plan",
        write("s.toml", 'yoke = ["lab.db"]\n[[model]]\nname = "triangulator"\ngain = [1, 1.41, 2]'),
        "--out",
        "s",
    )
    for step in ("run", "merge"):
        my_panum("sweep", step, "s")
    assert max(rows_of("s/results.csv"), key=lambda row: float(row["value"]))["gain"] == "1.41"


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
    if (BUILD / "python").exists():
        script = "import panum; print(panum.__file__, panum.render('stereoacuity', 3, field_deg=2)[0].shape)"
        env = os.environ | {"PYTHONPATH": "root/usr/lib/python3/dist-packages"}
        printed = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
        assert printed == f"{tmp_path}/root/usr/lib/python3/dist-packages/panum/__init__.py (3, 2, 56, 56)\n"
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
