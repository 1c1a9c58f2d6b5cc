"""The global random generators, from which users' code and many libraries draw."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np


class GlobalGenerator(NamedTuple):
    """`library` is the one whose functions draw from it."""

    library: str
    seed: Callable[[int], object]
    get: Callable[[], Any]
    set: Callable[[Any], object]
    plain: Callable[[Any], object] = lambda state: state  # A form of the state that == can compare.


_legacy: Any = np.random
STANDARD = {
    "random": GlobalGenerator("random", random.seed, random.getstate, random.setstate),
    "numpy": GlobalGenerator(
        "numpy", _legacy.seed, _legacy.get_state, _legacy.set_state, lambda s: (s[1].tobytes(), s[2:])
    ),
}


def standard_states() -> list[object]:
    """They change whenever `random` or `np.random` is used."""
    return [generator.plain(generator.get()) for generator in STANDARD.values()]


@contextmanager
def preserved() -> Iterator[dict[str, GlobalGenerator]]:
    """The generators of all libraries that are loaded. Afterwards each is as it was."""
    generators = STANDARD | dict(_others())
    states = [(generator, generator.get()) for generator in generators.values()]
    try:
        yield generators
    finally:
        for generator, state in states:
            generator.set(state)


def _others() -> Iterator[tuple[str, GlobalGenerator]]:
    # Compiled code has its own two, one pair for each thread. numba offers no public way to save them.
    inner: Any = sys.modules.get("numba._helperlib")
    with suppress(AttributeError):
        steps = inner.rnd_seed, inner.rnd_get_state, inner.rnd_set_state
        for name, state in ("random", inner.rnd_get_py_state_ptr()), ("numpy", inner.rnd_get_np_state_ptr()):
            yield f"compiled {name}", GlobalGenerator(name, *(partial(step, state) for step in steps))
    if own := getattr(sys.modules.get("torch"), "default_generator", None):
        steps = own.manual_seed, own.get_state, own.set_state
        yield "torch", GlobalGenerator("torch", *steps, lambda state: state.numpy().tobytes())
