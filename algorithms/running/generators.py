"""The global generators, from which many libraries' agents draw. Each run has their states to itself."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba  # noqa: F401 (an agent may import it only once it runs, too late for its generators to be seeded)
import numpy as np

from ..._base.generators import preserved


def position(rng: np.random.Generator) -> object:
    """It changes whenever the generator is used."""
    return rng.bit_generator.state, getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0)


class Globals:
    """States that follow from `rng`, without a draw from it. Once they are used, `rng` counts as used."""

    def __init__(self, rng: np.random.Generator):
        self._rng, self._origin, self._used = rng, repr(position(rng)), False
        self._states: dict[str, Any] = {}

    @contextmanager
    def in_force(self) -> Iterator[None]:
        with preserved() as generators:
            for name, generator in generators.items():
                if name in self._states:
                    generator.set(self._states[name])
                else:
                    generator.seed(random.Random(generator.library + self._origin).getrandbits(32))
                    self._states[name] = generator.get()
            try:
                yield
            finally:
                for name, generator in generators.items():
                    before, self._states[name] = self._states[name], generator.get()
                    if not self._used and generator.plain(before) != generator.plain(self._states[name]):
                        self._used = True
                        with suppress(TypeError):  # A generator with a legacy seed cannot spawn.
                            self._rng.spawn(1)
