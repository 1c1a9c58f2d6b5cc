"""Walks through the arguments of an instance."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from numbers import Number
from typing import Any

import numpy as np


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    """`value`, with all that its dicts, lists and tuples hold changed."""
    if type(value) is dict:
        return {key: mapped(change, item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)([mapped(change, item) for item in value])
    return change(value)


def leaves(value: Any) -> Iterator[Any]:
    if type(value) in (dict, list, tuple):
        for item in value.values() if type(value) is dict else value:
            yield from leaves(item)
    else:
        yield value


def copied(value: object) -> Any:
    """A claim may change its arguments in place. That must reach neither the next trial nor the witness."""
    return mapped(lambda leaf: leaf.copy() if isinstance(leaf, np.ndarray | set) else leaf, value)


def can_be_copied(value: object) -> bool:
    """Whether `copied` gives all that a call needs. Our own MDPs, kernels and agents never change."""
    plain = (float, int, np.ndarray, str, Number, np.generic, Decimal, bytes, set, frozenset, type(None))
    return all(is_ours(leaf) or isinstance(leaf, plain) for leaf in leaves(value))


def is_ours(value: object) -> bool:
    return type(value).__module__.startswith("gammaregret.")
