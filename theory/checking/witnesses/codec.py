"""Instances as strict JSON, and back. Only the types listed here can be built, so nothing is ever run."""

import math
import re
from dataclasses import dataclass, fields, is_dataclass
from decimal import Decimal
from fractions import Fraction
from random import Random
from types import FunctionType
from typing import Any

import numpy as np
import scipy  # It loads scipy.sparse on first use.

from .... import algorithms, mdps
from ...._base.errors import InputError
from ...._base.limits import require_at_most
from ....mdps import Gram, TabularMDP
from ..instances.values import is_ours
from .exact_mdp import ExactMDP

LONGEST_SIDE = 10**8

_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset, bytes)}
_SPELT: dict[str, Any] = {kind.__name__: kind for kind in (float, complex, Fraction, Decimal)}


@dataclass(frozen=True)
class Drawn:
    """Stands for a function, a date or a user's object that only the witness's choices can build again."""

    text: str

    def __repr__(self) -> str:
        return self.text


_BUILT = {kind.__name__: kind for kind in (TabularMDP, ExactMDP, Gram, Drawn, np.ma.MaskedArray)}


def _dataclass(name: str) -> type | None:
    """One of our public ones. It is looked up when it is met, since an agent brings numba with it."""
    kind = next((getattr(package, name) for package in (mdps, algorithms) if name in package.__all__), None)
    return kind if isinstance(kind, type) and is_dataclass(kind) else None


def encode(value: Any, drawn: bool = False) -> Any:
    """If `value` was `drawn`, its choices are kept too, and a description will do for any other type."""
    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind is list:
        return [encode(item, drawn) for item in value]
    if isinstance(value, np.float64 | np.int64 | np.bool_):
        return encode(value.item())
    if isinstance(value, np.number) and value.dtype.kind in "iufc":
        return {"type": "scalar", "array": encode(np.asarray(value))}
    if isinstance(value, FunctionType | Random) or kind.__module__.startswith("hypothesis."):
        return {"type": "Drawn", "text": f"<{kind.__name__}>"}
    try:
        parts = _parts(value)
    except TypeError:
        if not drawn:
            raise
        return {"type": "Drawn", "text": re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))}
    return {"type": kind.__name__} | {name: encode(part, drawn) for name, part in parts.items()}


def _parts(value: Any) -> dict[str, Any]:
    kind = type(value)
    if kind is Drawn:
        return {"text": value.text}
    if kind is np.ma.MaskedArray:
        return {"data": value.data, "mask": np.ma.getmaskarray(value)}
    if kind in _SPELT.values():
        return {"text": str(value)}
    if kind in _COLLECTIONS.values():
        return {"items": list(value)}
    if kind is dict:
        return {"items": [list(item) for item in value.items()]}
    if kind is np.ndarray and value.dtype.kind in "biufc":
        long = value.dtype.char in "gG"  # No Python number has all its digits.
        items = (value.astype(str) if long else value).tolist()
        return {"dtype": value.dtype.name, "shape": list(value.shape), "items": items}
    if kind.__name__ == "csr_array":
        return {
            "shape": list(value.shape),
            "data": value.data,
            "indices": value.indices,
            "rows": value.indptr,
        }
    if kind is TabularMDP:
        return {
            "transitions": value.transitions.tolist()
            if isinstance(value.matrix, np.ndarray)
            else value.matrix,
            "rewards": value.rewards.tolist(),
            **({"setting": value.setting} if value.gamma is None else {"gamma": value.gamma}),
            "bernoulli": value.bernoulli,
            **value.extras,
        }
    if kind is ExactMDP:
        return {
            "transitions": value.transitions.tolist(),
            "rewards": value.rewards.tolist(),
            "gamma": value.gamma,
        }
    if kind is Gram:
        return {"matrix": value.matrix.tolist()}
    if is_ours(value) and kind is _dataclass(kind.__name__):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    raise TypeError(
        f"JSON cannot hold a {kind.__name__}: draw numbers, arrays, lists, dicts, MDPs or kernels, "
        "and build other objects from them inside the claim"
    )


def decode(stored: object) -> Any:
    if isinstance(stored, list):
        return [decode(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    parts = {name: decode(part) for name, part in stored.items()}
    match kind := parts.pop("type"):
        case _ if kind in _SPELT:
            if re.search(r"[eE][-+]?[\d_]{7}", parts["text"]):  # An exact 1e999999999 would fill the memory.
                raise InputError("it holds a number whose exponent is past the limit of 6 digits")
            return _SPELT[kind](parts["text"])
        case "scalar":
            return parts["array"][()]
        case "dict":
            return dict(parts["items"])
        case "ndarray":
            if np.dtype(parts["dtype"]).kind not in "biufc":
                raise InputError(f"it holds an array of {parts['dtype']!r}, which is no type of number")
            return np.array(parts["items"], dtype=parts["dtype"]).reshape(parts["shape"])
        case "csr_array":
            require_at_most(max(parts["shape"]), LONGEST_SIDE, "the side of a sparse array")
            matrix = scipy.sparse.csr_array(
                (parts["data"], parts["indices"], parts["rows"]), tuple(parts["shape"])
            )
            matrix.check_format()
            return matrix
        case _ if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](list(parts["items"]))  # `bytes` would take a number for a length.
        case _ if builder := _BUILT.get(kind) or _dataclass(kind):
            if kind in ("QLearning", "HasseltDoubleQ"):  # The first witnesses lack this field.
                parts.setdefault("random_ties", False)
            return builder(**parts)
    raise InputError(f"it holds a value of the unknown type {kind!r}")
