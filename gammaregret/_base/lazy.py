"""Packages that import a name on its first use, so that nobody waits for a library that they do not need."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec


def on_first_use(package: str, modules: Mapping[str, Sequence[str]]) -> Callable[[str], object]:
    """A `__getattr__` for the package. `modules` lists the names that each of its modules has."""

    def attribute(name: str) -> object:
        for module, names in modules.items():
            if name in names:
                return getattr(import_module(module, package), name)
        if name.isidentifier() and not name.startswith("_") and find_spec(f"{package}.{name}"):
            return import_module(f"{package}.{name}")  # A submodule, under its present or its released name.
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return attribute
