"""From the ids in `uses` to a graph of proofs, whose keys are `FILE::id`."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..theory.proof_graph import Lemma, ProofGraph
from ..theory.statements import Claim, Verdict
from .catalogue import Catalogue, home, ledger, neighbours
from .selection import Name, claims_at

Found = tuple[Claim, Path | None]  # With the file in which it was found. None is the ledger.


def graph_of(names: Sequence[Name]) -> tuple[list[str], ProofGraph[str]]:
    catalogue = {name.file: list(claims_at(name.file).values()) for name in names if name.file}
    return proof_graph([(name.find(), name.file) for name in names], catalogue)


def proof_graph(claims: Iterable[Found], catalogue: Catalogue) -> tuple[list[str], ProofGraph[str]]:
    """The key of each claim, and a graph of them and of all that they use."""
    graph, waiting = ProofGraph[str](), list[tuple[str, Claim, Path | None]]()

    def enter(claim: Claim, file: Path | None) -> str:
        origin = home(claim, file, catalogue)
        waiting.append((key := f"{origin or ''}::{claim.id}", claim, origin))
        return key

    def cite(id: str, citer: Claim, file: Path | None) -> str:
        others = []
        for claim, place in _within_reach(citer, file, catalogue, id):
            if _answers_to(claim, id):
                return enter(claim, place)
            others += [claim.id] * (claim.id != citer.id)
        close = difflib.get_close_matches(id, others, n=1, cutoff=0.5)
        graph[f"?{id}"] = Lemma(id, known=False, nearest=next(iter(close), None))
        return f"?{id}"

    keys = [enter(*found) for found in claims]
    for key, claim, origin in waiting:  # It grows as it is read.
        if key not in graph:
            uses = tuple(cite(id, claim, origin) for id in claim.uses)
            graph[key] = Lemma(claim.id, uses, refuted=claim.expected == Verdict.REFUTED)
    return keys, graph


def _answers_to(claim: Claim, id: str) -> bool:
    return id in (claim.id, claim.id.partition("::")[2])


def _within_reach(claim: Claim, file: Path | None, catalogue: Catalogue, id: str) -> Iterator[Found]:
    """The nearest first: its own file, that file's folder, the run's other files, and the ledger."""
    if file is not None:
        own = [*catalogue.get(file, ()), *neighbours(claim)]
        named = [each for each in own if _answers_to(each, id)]  # To find a claim's file is slow.
        yield from ((each, file) for each in sorted(named, key=lambda each: each.file != file) or own)
        for other in sorted(catalogue, key=lambda other: other.parent != file.parent):
            yield from ((each, other) for each in catalogue[other])
    yield from ((each, None) for each in ledger().values())
