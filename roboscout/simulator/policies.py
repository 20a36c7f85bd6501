"""Trained policies on disk: NAME.npz for each skill and for the choice, with its Q table and how it was made."""

import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roboscout.errors import InputError
from roboscout.simulator import choice
from roboscout.simulator.skills import DESIGNS
from roboscout.simulator.world import SKILLS

VERSION = 1
SHIPPED = Path(__file__).parent / "trained"
CHOICE_NAME = "choice"
NAMES = (*SKILLS, CHOICE_NAME)
TABLE_SHAPES = {name: (math.prod(design.shape), len(design.actions)) for name, design in DESIGNS.items()}
TABLE_SHAPES[CHOICE_NAME] = (math.prod(choice.SHAPE), choice.OPTIONS)
MAX_UNPACKED_BYTES = 16 * 2**20


def save_table(folder: Path, name: str, q: NDArray[np.floating], settings: dict[str, Any]) -> None:
    """The file appears whole or not at all."""
    partial = folder / f"{name}.partial"
    with partial.open("wb") as file:
        np.savez_compressed(file, version=VERSION, q=q, settings=json.dumps(settings))
    partial.replace(folder / f"{name}.npz")


def load_table(path: Path) -> tuple[NDArray[np.floating], dict[str, Any]]:
    """The Q values, as (states, actions), and the settings that reproduce them."""
    try:
        with zipfile.ZipFile(path) as archive, np.load(path) as arrays:
            unpacked = sum(entry.file_size for entry in archive.infolist())
            if unpacked > MAX_UNPACKED_BYTES:
                raise InputError(f"{path}: {unpacked} bytes unpacked is over the limit of {MAX_UNPACKED_BYTES}")
            if (version := int(arrays["version"])) > VERSION:
                raise InputError(f"{path}: policy format {version} is newer than {VERSION}; upgrade roboscout")
            q, settings = arrays["q"], json.loads(str(arrays["settings"]))
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and numpy raise a dozen kinds between them for a damaged file
        raise InputError(f"{path}: cannot be read as a policy written by `roboscout train`: {error}") from None
    if q.shape != TABLE_SHAPES[path.stem] or q.dtype.kind != "f":
        raise InputError(
            f"{path}: {path.stem} needs a table of {TABLE_SHAPES[path.stem]} numbers, not {q.shape} {q.dtype}"
        )
    if np.isnan(q).any():
        raise InputError(f"{path}: the table holds NaN")
    return q, settings


def load_team(folder: Path | str | None = None, names: tuple[str, ...] = NAMES) -> NDArray[np.uint8]:
    """The best action in each state, one row for each of NAMES. What the folder lacks comes from the shipped set."""
    paths = {name: SHIPPED / f"{name}.npz" for name in NAMES}
    if folder is not None:
        own = {path.stem: path for path in Path(folder).glob("*.npz") if path.stem in NAMES}
        if not own:
            raise InputError(f"{folder}: no policies here; `roboscout train --out {folder}` writes them")
        paths |= own
    team = np.zeros((len(NAMES), max(states for states, _ in TABLE_SHAPES.values())), np.uint8)
    for name in names:
        q, _ = load_table(paths[name])
        team[NAMES.index(name), : len(q)] = q.argmax(axis=1)
    return team
