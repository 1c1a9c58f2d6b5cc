"""Which proof uses which lemma, and so what rests on a refuted step.

The claims of a run make such a graph, and so do the statements of a paper. It may have cycles.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

Key = TypeVar("Key", bound=Hashable)


class Lemma(NamedTuple, Generic[Key]):
    id: str
    uses: tuple[Key, ...] = ()
    refuted: bool = False
    known: bool = True  # Whether anything has this id,
    nearest: str | None = None  # and if nothing has, the id that was perhaps meant.


class Step(NamedTuple, Generic[Key]):
    key: Key
    lemma: Lemma[Key]
    depth: int = 0
    repeated: bool = False  # Its own lemmas are listed further up.


class ProofGraph(dict[Key, Lemma[Key]]):
    """Its keys tell apart lemmas that share an id, and it holds every key that one of them uses."""

    def with_refuted(self, keys: Iterable[Key]) -> "ProofGraph[Key]":
        return ProofGraph(self | {key: self[key]._replace(refuted=True) for key in keys})

    def steps(self, key: Key, deepest: int | None = None) -> Iterator[Step[Key]]:
        """Its proof, depth first. What a lemma uses is spelt out only the first time."""
        seen, waiting = {key}, [(used, 0) for used in reversed(self[key].uses)]
        while waiting:
            used, depth = waiting.pop()
            yield Step(used, lemma := self[used], depth, repeated=used in seen and bool(lemma.uses))
            if used not in seen and depth != deepest:
                seen.add(used)
                waiting += [(below, depth + 1) for below in reversed(lemma.uses)]

    def below(self, key: Key) -> dict[Key, Lemma[Key]]:
        """Each other lemma of its proof once, at any depth."""
        return {step.key: step.lemma for step in self.steps(key) if step.key != key}

    def refuted_below(self, key: Key) -> dict[Key, Lemma[Key]]:
        return {used: lemma for used, lemma in self.below(key).items() if lemma.refuted}

    def converse(self) -> "ProofGraph[Key]":
        """With each arrow turned round, so that below a lemma is all that rests on it."""
        users = defaultdict(list)
        for key, lemma in self.items():
            for used in lemma.uses:
                users[used].append(key)
        return ProofGraph({key: lemma._replace(uses=tuple(users[key])) for key, lemma in self.items()})

    def components(self) -> Iterator[set[Key]]:
        """The parts that no arrow joins."""
        users, seen = self.converse(), set[Key]()
        both = ProofGraph(
            {key: each._replace(uses=each.uses + users[key].uses) for key, each in self.items()}
        )
        for key in self:
            if key not in seen:
                seen |= (part := {key, *both.below(key)})
                yield part

    def lemmas_first(self, keys: Sequence[Key]) -> Iterator[Key]:
        """In the given order, but each after all that it uses, unless that closes a cycle."""
        entered, waiting = set[Key](), [(key, False) for key in reversed(keys)]
        while waiting:
            key, leaving = waiting.pop()
            if leaving:
                yield key
            elif key not in entered:
                entered.add(key)
                waiting += [(key, True), *((used, False) for used in reversed(self[key].uses))]
