"""The constant that a statement hides, and what that may depend on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..._base.errors import InputError


@dataclass(frozen=True)
class Hidden:
    logs: bool = False  # It may also be a power of a logarithm of the growing parameters.
    added: bool = False  # It is added to the bound, and is no factor of it.
    depends_on: tuple[str, ...] = ()

    def in_words(self, parameters: Iterable[str]) -> str:
        """`parameters` are all those of an instance."""
        others = [name for name in parameters if name not in self.depends_on]
        what = "is added to the bound" if self.added else "is a factor of the bound"
        what += ", beside any logarithms" * self.logs
        if not self.depends_on:
            return f"The constant {what}. It must be the same for all {listed(others, 'and')}."
        may = listed(self.depends_on, "and")
        return f"The constant {what}. It may depend on {may}, but not on {listed(others, 'or')}."


def names_in(depends_on: str | Iterable[str]) -> tuple[str, ...]:
    names = list(depends_on) if isinstance(depends_on, list | tuple | set | frozenset) else [depends_on]
    if not all(isinstance(name, str) for name in names):
        raise InputError(f'depends_on takes the names of parameters, as in ["gap"], not {depends_on!r}')
    return tuple(sorted(set(map(str, names))))


def listed(words: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
