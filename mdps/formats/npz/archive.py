"""The .npz file: `transitions` and `rewards`, and the rest as JSON. Nothing is pickled."""

import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from ...._base.errors import InputError
from ...settings import Setting
from ...tabular import TabularMDP
from ...transitions import rescaling_notes
from ..limits import require_at_most, require_size

NAMES = "transitions", "rewards", "indices", "indptr", "extras", "order"


def read_archive(path: Path, setting: Setting) -> TabularMDP:
    from .layouts import tables

    try:
        with zipfile.ZipFile(path) as archive:
            held = [name.removesuffix(".npy") for name in archive.namelist()]
            if missing := [name for name in NAMES[:2] if name not in held]:
                raise InputError(f"it has no array {' or '.join(missing)}, only {held[:10]}")
            arrays = _arrays(archive, [name for name in NAMES if name in held])
    except ValueError:
        raise
    except Exception as error:  # zipfile, its codecs and numpy's header parser each raise their own.
        raise InputError(f"it is not an intact .npz file: {error}") from None
    ignored = [name for name in held if name not in NAMES]
    notes = [f"these arrays were ignored: {', '.join(map(repr, ignored[:10]))}"] if ignored else []
    transitions, rewards = tables(arrays, setting)
    sums = np.atleast_1d(transitions.sum(axis=-1, dtype=float))
    notes += rescaling_notes(sums[sums != 0])  # An action that a state lacks may have no probabilities.
    try:
        return TabularMDP(transitions, rewards, setting, notes=notes, **_extras(arrays))
    except (TypeError, RecursionError, json.JSONDecodeError) as error:
        raise InputError(f"its extras are damaged: {error}") from None


def write_archive(mdp: TabularMDP, path: Path) -> None:
    extras = json.dumps({"format": 1} | mdp.extras).encode()
    arrays: dict[str, Any] = {"rewards": mdp.rewards, "extras": np.frombuffer(extras, np.uint8)}
    if isinstance(matrix := mdp.matrix, np.ndarray):
        arrays |= {"transitions": mdp.transitions}
    else:
        arrays |= {"transitions": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def _arrays(archive: zipfile.ZipFile, names: list[str]) -> dict[str, Any]:
    """A small file may unpack to any size, so every header is checked before any data is read."""
    shapes = {}
    for name in names:
        with archive.open(f"{name}.npy") as file:
            read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            shapes[name], _, dtype = read(file)
        if name == "order":
            if dtype.kind not in "SU" or shapes[name] or dtype.itemsize > 1000:
                raise InputError("order must be one word")
        elif dtype.kind not in "biuf":
            raise InputError(f"{name} must hold real numbers, not {dtype}")
    require_at_most(sum(map(math.prod, shapes.values())), "array entries")
    require_size(*(1, 1, *shapes["rewards"])[-2:])
    require_at_most(math.prod(shapes.get("indices", ())), "edges")
    return {name: npy.read_array(archive.open(f"{name}.npy"), allow_pickle=False) for name in names}


def _extras(arrays: dict[str, Any]) -> dict[str, Any]:
    if "extras" not in arrays:
        return {}
    extras = dict(json.loads(arrays["extras"].tobytes()))
    if (version := extras.pop("format", None)) != 1:
        raise InputError(f"its extras have format {version!r}, and only format 1 can be read")
    return extras
