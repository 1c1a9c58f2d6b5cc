"""Results as plain data, which can come from another process. Every report is made of them."""

import math
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ._base.files import Json
from .theory.proof_graph import ProofGraph

MOST_LISTED = 20  # In one record. Were all listed, a chain of n claims would take n²/2 ids.


@dataclass(frozen=True, kw_only=True)
class Record:
    """A `Result` without its claim: `Record(**result.to_json())`. docs/reference.md explains the fields."""

    id: str
    source: str = ""
    seen: str = ""
    partial: str = ""
    statement: str = ""
    uses: Sequence[str] = ()
    expected: str = "survived"
    verdict: str
    as_expected: bool = False
    instances: int = 0
    informative: int = 0
    informative_generated: int = 0
    informative_stored: int = 0
    set_aside: int = 0
    trials: int = 0
    tightness: float | None = None
    failure_limit: float | None = None
    failure_allowed: float | None = None
    too_few_trials: bool = False
    regimes: Mapping[str, Json] = field(default_factory=dict)
    by_gamma: Mapping[str, Json] = field(default_factory=dict)
    links: Mapping[str, float | None] = field(default_factory=dict)
    drawn: Mapping[str, Json] = field(default_factory=dict)
    scope: Sequence[str] = ()
    error: str | None = None
    note: str = ""
    constant: float | None = None
    constant_added: bool = False
    depends_on: Sequence[str] = ()
    exponents: Mapping[str, float | None] = field(default_factory=dict)
    ratios: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)
    reading: str | None = None
    proof: Sequence[str] | None = None
    details: Sequence[str] = ()
    witness: Json | None = None
    witness_file: str | None = None
    # The rest is known only to the run.
    file: str | None = None
    leans_on: Sequence[str] = ()
    leans_on_more: int = 0
    unknown_uses: Mapping[str, str | None] = field(default_factory=dict)
    key: str | None = None  # In the run's graph of proofs.

    def to_json(self) -> Json:
        left_out = ("key",) if self.leans_on_more else ("key", "leans_on_more")
        return {name: value for name, value in vars(self).items() if name not in left_out}


@dataclass(frozen=True, kw_only=True)
class Finding:
    """What became of one step of a paper. docs/proofreading.md explains the statuses."""

    status: str
    reading: str | None = None
    why: str = ""
    rank: int = 0  # Of a suspect. The lower it is, the likelier is a slip.
    hint: str = ""  # Facts under which an open step holds.
    details: Sequence[str] = ()  # Its proof or its counterexample.
    record: Record | None = None  # If the author asked for a verdict.


@dataclass(frozen=True)
class Options:
    seed: int = 0
    effort: str = "standard"
    workers: int | None = None
    timeout: float = math.inf  # For one call of a claim.
    stored: bool = True
    mdp: Sequence[str] = ()  # The source of the user's own MDP, and the options that go with it.

    def command(self, pattern: str) -> str:
        """That gives the same results again."""
        words = ["./" * pattern.startswith("-") + pattern, "--seed", str(self.seed), "--effort", self.effort]
        words += [*["--mdp"] * bool(self.mdp), *self.mdp, *["--no-stored"] * (not self.stored)]
        return shlex.join(["gammaregret", "verify", *words])

    def command_of(self, latex: Json) -> str:
        """The same for a formula that is in no file."""
        facts = [word for fact in latex["given"] for word in ("--given", fact)]
        return shlex.join(
            [
                "gammaregret",
                "check",
                latex["formula"],
                *facts,
                "--seed",
                str(self.seed),
                "--effort",
                self.effort,
            ]
        )


@dataclass(frozen=True)
class Report:
    """How a run of claims ended."""

    options: Options
    records: Sequence[Record] = ()
    graph: ProofGraph[str] = field(default_factory=ProofGraph)
    unloadable: Sequence[str] = ()  # A message for each file that could not be loaded.
    interruption: str | None = None

    def with_records(self, records: Iterable[Record]) -> "Report":
        """Those that are refuted mark the graph, and each learns what its proof leans on."""
        records = list(records)
        graph = self.graph.with_refuted(
            each.key for each in records if each.key and each.verdict == "refuted"
        )
        return replace(self, records=[_with_its_proof(each, graph) for each in records], graph=graph)

    @property
    def incomplete(self) -> list[str]:
        """Why some claims that were asked for have no record."""
        return [*self.unloadable, *filter(None, [self.interruption])]

    @property
    def warnings(self) -> list[str]:
        return [f"This run is incomplete: {cause}." for cause in self.incomplete]

    def to_json(self) -> Json:
        claims = [record.to_json() for record in self.records]
        options = {"seed": self.options.seed, "effort": self.options.effort}
        return {"format": 1, **options, "claims": claims, "incomplete": self.incomplete}


def _with_its_proof(record: Record, graph: ProofGraph[str]) -> Record:
    """Of the unknown ids, it gets all that the claim names itself, and the first of those further down."""
    if record.key is None:
        return record
    below = graph.below(record.key)
    refuted = [lemma.id for lemma in below.values() if lemma.refuted]
    unknown = [key for key, lemma in below.items() if not lemma.known]
    listed = {*unknown[:MOST_LISTED], *graph[record.key].uses}
    return replace(
        record,
        leans_on=refuted[:MOST_LISTED],
        leans_on_more=len(refuted[MOST_LISTED:]),
        unknown_uses={below[key].id: below[key].nearest for key in unknown if key in listed},
    )
