"""Instances as strict JSON, and back. Only the types listed here can be built, so nothing is ever run."""

import math
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import sparse

from ... import algorithms, mdps
from ...mdps import Gram, TabularMDP

_PUBLIC = {name: getattr(package, name) for package in (mdps, algorithms) for name in package.__all__}
_VALUES: dict[str, Any] = {name: kind for name, kind in _PUBLIC.items() if is_dataclass(kind)}
_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset, bytes)}


def encode(value: Any) -> Any:
    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind is list:
        return [encode(item) for item in value]
    if isinstance(value, np.number | np.bool_) and value.dtype.kind in "biuf":
        return encode(value.item())
    return {"type": kind.__name__} | {name: encode(part) for name, part in _parts(value).items()}


def _parts(value: Any) -> dict[str, Any]:
    kind = type(value)
    if kind in (float, complex, Fraction):
        return {"text": str(value)}
    if kind in _COLLECTIONS.values():
        return {"items": list(value)}
    if kind is dict:
        return {"items": [list(item) for item in value.items()]}
    if kind is np.ndarray and value.dtype.kind in "biufc":
        return {"dtype": value.dtype.name, "shape": list(value.shape), "items": value.tolist()}
    if kind is sparse.csr_array:
        return {
            "shape": list(value.shape),
            "data": value.data,
            "indices": value.indices,
            "rows": value.indptr,
        }
    if kind is TabularMDP:
        return {
            "transitions": value.matrix if sparse.issparse(value.matrix) else value.transitions.tolist(),
            "rewards": value.rewards.tolist(),
            "gamma": value.gamma,
            "bernoulli": value.bernoulli,
            **value.extras,
        }
    if kind is Gram:
        return {"matrix": value.matrix.tolist()}
    if kind in _VALUES.values():
        return {field.name: getattr(value, field.name) for field in fields(value)}
    raise TypeError(
        f"JSON cannot hold a {kind.__name__}: draw numbers, arrays, lists, dicts, MDPs or kernels, "
        "and build other objects from them inside the claim"
    )


def decode(stored: Any) -> Any:
    if isinstance(stored, list):
        return [decode(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    parts = {name: decode(part) for name, part in stored.items()}
    match kind := parts.pop("type"):
        case "float" | "complex" | "Fraction":
            return {"float": float, "complex": complex, "Fraction": Fraction}[kind](parts["text"])
        case "dict":
            return dict(parts["items"])
        case "ndarray":
            return np.array(parts["items"], dtype=parts["dtype"]).reshape(parts["shape"])
        case "csr_array":
            matrix = sparse.csr_array((parts["data"], parts["indices"], parts["rows"]), tuple(parts["shape"]))
            matrix.check_format()
            return matrix
        case _ if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](parts["items"])
        case _ if builder := (_VALUES | {"TabularMDP": TabularMDP, "Gram": Gram}).get(kind):
            return builder(**parts)
    raise ValueError(f"it holds a value of the unknown type {kind!r}")
