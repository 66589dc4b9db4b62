"""Loads this export into pandas with the right types: `from load import load`."""

from pathlib import Path

import pandas as pd

DTYPES = {"text": "string", "integer": "Int64", "number": "float64"}


def load(table: str = "trials", folder: Path = Path(__file__).parent) -> pd.DataFrame:
    """One of trials, sessions, sittings, frames, gaze, events, samples or facts."""
    layout = {"sep": "@SEPARATOR@", "decimal": "@DECIMAL@", "keep_default_na": False}
    dictionary = pd.read_csv(folder / "dictionary.csv", dtype=str, **layout)
    columns = dictionary[dictionary["table"] == table]
    dtypes = dict(zip(columns["column"], columns["type"].map(DTYPES), strict=True))
    rows = pd.read_csv(folder / f"{table}.csv", dtype=dtypes, na_values=[""], **layout)
    # The export puts an apostrophe before text that a spreadsheet would run.
    for name in rows.select_dtypes("string"):
        rows[name] = rows[name].str.replace(r"^'(?=[-=+@'\t\r])", "", regex=True)
    return rows
