"""Every shipped experiment keeps its trial ids, pixels, exported columns, model replies and fits.

Run this file as a script to write the fixture again, after a change that is meant to alter them.
"""

import json
import os
import tempfile

import numpy as np
import pytest
from lab import ROOT, nearly, panum, panum_json, preview, rows_of, sets

PINNED = ROOT / "tests/fixtures/pinned.json"
ROWS_KEPT = 4


def model_for(name):
    if name.startswith(("beast", "nearest")):
        return "beast"
    if name.startswith("convergence"):
        return "bayes-distance"
    if name.startswith(("dead-leaves", "v1")):
        return "v1:scale=1"
    return "psychometric" if name in ("stereoacuity", "disparity-corrugation") else None


def number_or_text(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def observe(name):
    light = np.array(preview(name), float)
    weights = np.cos(np.arange(light.size) * 1.7).reshape(light.shape)
    found = {
        "trial_id": panum_json("preview", name, "--out", "preview", "--overwrite")["trial_id"],
        "pixels": [light.sum(), (light * weights).sum()],
    }
    if not (model := model_for(name)):
        return found
    panum("init", name, ".")
    with open(f"{name}.toml") as file:
        text = file.read()
    shorter = ["procedure.trials=3"] if "quest+" in text else [] if "staircase" in text else ["repeats=2"]
    panum("simulate", name, *sets(*shorter), "--model", model, "--db", f"{name}.db")
    panum("export", f"{name}.db", "--out", name)
    rows = rows_of(f"{name}/trials.csv")
    fits = panum_json("fit", f"{name}.db")["observers"][0]["fits"]
    return found | {
        "columns": list(rows[0]),
        "trials": len(rows),
        "rows": [[number_or_text(cell) for cell in row.values()] for row in rows[-ROWS_KEPT:]],
        # Intervals come from random draws, and have tests of their own.
        "fits": [{key: value for key, value in fit.items() if "_ci95" not in key} for fit in fits[:3]],
    }


@pytest.mark.parametrize("name", json.loads(PINNED.read_text()) if PINNED.exists() else [])
def test_a_shipped_experiment_gives_what_it_always_has(name):
    expected = json.loads(PINNED.read_text())[name]
    found = observe(name)
    # One pixel wrong by one 8-bit level would move the first sum by 0.002.
    assert found.pop("pixels") == pytest.approx(expected.pop("pixels"), abs=1e-3)
    assert found == nearly(expected)


def test_every_shipped_experiment_is_pinned():
    assert [entry["name"] for entry in panum_json("list")["experiments"]] == list(
        json.loads(PINNED.read_text())
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        names = [entry["name"] for entry in panum_json("list")["experiments"]]
        lines = [f"{json.dumps(name)}: {json.dumps(observe(name))}" for name in names]
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
