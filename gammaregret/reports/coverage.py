"""Which statements of a paper the claims cover, how each stands, and which rest on a refuted one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from .._base.errors import InputError
from .._base.specs import nearest
from ..latex import Manuscript, Statement
from ..proofreading.contexts import Site
from ..records import Finding, Report
from ..theory.proof_graph import Lemma, ProofGraph

WORST_FIRST = ("refuted", "doubted", "inconclusive", "vacuous", "survived", "proved")


@dataclass(frozen=True)
class Check:
    """What the coverage of a paper needs to know of a claim."""

    key: str  # It tells apart one id in two files.
    id: str
    labels: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()  # Keys.
    verdict: str | None = None
    skeleton: bool = False
    selected: bool = True  # Else it is only cited by one that is.
    partial: str = ""  # What it covers, if not the whole.
    covers: tuple[int, ...] = ()  # Statements that it is tied to by their place, and not by a label.
    steps_of: tuple[int, ...] | None = None  # If it checks steps, the statements in whose proofs they are.


@dataclass(frozen=True)
class Node:
    """A statement or, without one, a claim that is tied to none. `uses` and `rests_on` index the nodes."""

    name: str
    statement: Statement | None
    claims: tuple[Check, ...]
    skeletons: tuple[Check, ...] = ()
    uses: tuple[int, ...] = ()
    rests_on: tuple[int, ...] = ()  # What is refuted below it, at any depth.

    @property
    def verdict(self) -> str | None:
        return min(
            (check.verdict for check in self.claims if check.verdict), key=WORST_FIRST.index, default=None
        )

    @property
    def only_parts(self) -> list[str]:
        """The equations that are covered, if the statement as a whole is not."""
        named = {label for check in self.claims for label in check.labels}
        if (
            self.statement is None
            or named.intersection(self.statement.labels)
            or any(check.covers for check in self.claims)
        ):
            return []
        return [part for part in self.statement.parts if part in named]

    @property
    def partial(self) -> list[str]:
        """What is covered, if no claim covers it all. A counterexample to a part settles the whole."""
        if self.statement is None or self.verdict == "refuted":
            return []
        whole = [
            check for check in self.claims if check.covers or set(check.labels) & set(self.statement.labels)
        ]
        if any(not check.partial for check in whole):
            return []
        return list(dict.fromkeys(check.partial for check in self.claims if check.partial))

    @property
    def counts(self) -> bool:
        """Whether it is a result of the paper. A definition or a remark is one only if it has a claim."""
        if self.statement is None:
            return False
        return bool(self.claims) or self.statement.asserts

    @property
    def is_step(self) -> bool:
        return self.statement is None and any(check.steps_of is not None for check in self.claims)

    @property
    def lacks_proof(self) -> bool:
        """Whether it is a result for which no proof was found, so that what it uses is unknown."""
        return bool(self.statement and self.statement.asserts and not self.statement.proofs)


@dataclass(frozen=True)
class Coverage:
    nodes: Sequence[Node]
    report: Report  # Of the claims.
    notes: Sequence[str] = ()  # On how the paper was read.
    steps: Sequence[tuple[Site, Finding]] = ()
    paper: Manuscript | None = None

    @property
    def whole_report(self) -> Report:
        """With the steps that the author asked to have checked."""
        checked = [found.record for _, found in self.steps if found.record]
        return replace(self.report, records=[*self.report.records, *checked])


def graph_of(nodes: Sequence[Node]) -> ProofGraph[int]:
    return ProofGraph(enumerate(Lemma(node.name, node.uses, node.verdict == "refuted") for node in nodes))


def require_labels(paper: Manuscript, checks: Iterable[Check]) -> None:
    owners = _owners(paper)
    for check in checks:
        for label in check.labels:
            start = f"the claim {check.id} has the label {label!r}, which"
            if len(owners.get(label, ())) > 1:
                places = " and ".join(_place(paper.statements[index]) for index in owners[label])
                raise InputError(f"{start} the paper gives to several statements, at {places}: rename one")
            if label not in owners and label in paper.labels:
                raise InputError(
                    f"{start} is in the paper but on no statement: name a theorem, a lemma or the like, "
                    "or an equation that compares two sides"
                )
            if label not in owners:
                raise InputError(f"{start} is not in the paper{nearest(label, owners)}")


def cover(paper: Manuscript, checks: Sequence[Check]) -> list[Node]:
    """The statements in the paper's order, and then the claims that are tied to none."""
    owners, homes = _owners(paper), dict[str, list[int]]()
    steps: dict[int, list[int]] = defaultdict(list)
    held: list[list[Check]] = [[] for _ in paper.statements]
    for check in checks:
        homes[check.key] = sorted(
            {*check.covers, *(index for label in check.labels for index in owners[label])}
        )
        if not homes[check.key] or check.steps_of is not None:
            for index in check.steps_of or ():
                steps[index].append(len(held))
            homes[check.key].append(len(held))
            held.append([])
        for index in homes[check.key]:
            held[index].append(check)
    nodes = []
    for index, own in enumerate(held):
        statement = paper.statements[index] if index < len(paper.statements) else None
        cited = [owners.get(label, []) for label in (statement.uses if statement else ())]
        cited += [homes[key] for check in own for key in check.uses] + [steps[index]]
        nodes.append(
            Node(
                name=(statement.label or _place(statement)) if statement else own[0].id,
                statement=statement,
                claims=tuple(check for check in own if not check.skeleton),
                skeletons=tuple(check for check in own if check.skeleton),
                uses=tuple(dict.fromkeys(used for each in cited for used in each if used != index)),
            )
        )
    users, below = graph_of(nodes).converse(), defaultdict(list)
    for refuted in (index for index, lemma in users.items() if lemma.refuted):
        for index in users.below(refuted):
            below[index].append(refuted)
    return [replace(node, rests_on=tuple(below[index])) for index, node in enumerate(nodes)]


def _place(statement: Statement) -> str:
    return f"{statement.file}:{statement.line}"


def _owners(paper: Manuscript) -> dict[str, list[int]]:
    owners = defaultdict(list)
    for index, statement in enumerate(paper.statements):
        for label in dict.fromkeys([*statement.labels, *statement.parts]):
            owners[label].append(index)
    return dict(owners)
