"""The stages of the checker, for a claim that is a formula."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from flint import arb
from hypothesis.errors import UnsatisfiedAssumption

from ...._base.errors import InputError
from ...formulas.evaluating import reals
from ...formulas.evaluating.certificates import Truth
from ...formulas.formula import HIDDEN, LOEWNER, Formula
from ...statements.claims import Arguments, Budget, Claim, Verdict
from ...statements.outcome import Entry, Outcome
from ..asymptotics import growth
from ..asymptotics.growth import Growth
from ..heartbeat import Heartbeat
from ..instances.choices import Value
from ..instances.instance import Instance
from ..interfaces import Judge, Method, Proof, Trial
from ..search.examiner import Account, Examiner
from ..trials.sample import Sample
from ..witnesses import spelling
from ..witnesses.witness import Witness
from . import explaining, orders, shrinking, solver
from .arguments import arguments_of, exact_points
from .points import Exact, Judgement, candidates, closeness, judged
from .search import Refuted, Search

FOR_REGIMES = 60  # So many points are made exact, for the predicates of a claim's regimes.


def method_of(claim: Claim, heartbeat: Heartbeat) -> Method:
    assert claim.formula is not None
    kind = _FormulaClaim(claim, claim.formula, heartbeat)
    return Method(kind, kind.search, kind.evaluate, lambda _: _Certifier(kind), kind.prove, kind.annotate)


@dataclass(frozen=True, kw_only=True)
class _Told(Outcome):
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass
class _Certifier(Judge):
    kind: "_FormulaClaim"

    def miss(self, trial: Trial, quickly: bool = False) -> str:
        shown = self.kind.judgement(trial.instance)[1].shown
        balls = shown and any(isinstance(side, arb) for side in (shown.small, shown.large))
        return "This is certified in " + (
            "ball arithmetic, which bounds every error." if balls else "exact arithmetic."
        )


@dataclass
class _FormulaClaim:
    claim: Claim
    formula: Formula
    heartbeat: Heartbeat
    effort: float = 1
    attempt: solver.Outcome | None = None
    _known: dict[Instance, tuple[Exact, Judgement]] = field(default_factory=dict)

    @cached_property
    def searcher(self) -> Search:
        """`search` replaces it with one of the run's seed. A stored counterexample is shrunk with this."""
        return Search(self.formula, np.random.default_rng(0), 1, self._beat)

    def _beat(self, share: float) -> None:
        self.heartbeat.share = share
        self.heartbeat()

    def instance(self, exact: Exact) -> Instance:
        judgement = judged(exact)
        instance = Instance(arguments_of(exact.space, judgement.point or exact.values))
        self._known[instance] = exact, judgement
        return instance

    def judgement(self, instance: Instance) -> tuple[Exact, Judgement]:
        if instance not in self._known:
            pairs = [
                (each, judged(each))
                for each in exact_points(self.formula, self.searcher.plans, instance.arguments)
            ]
            self._known[instance] = max(
                pairs, key=lambda pair: (pair[1].refutes, pair[1].facts is Truth.TRUE)
            )
        return self._known[instance]

    def evaluate(self, instance: Instance, _: object) -> Outcome:
        self.heartbeat()
        judgement = self.judgement(instance)[1]
        link, shown = judgement.link, judgement.shown
        if judgement.facts is not Truth.TRUE or judgement.undefined or link is None or shown is None:
            raise UnsatisfiedAssumption
        small, large = reals.rough(shown.small), reals.rough(shown.large)
        ordered = shown.op in ("≤", "<") and link.op not in LOEWNER and shown.large > 0 and shown.small >= 0
        tightness = min(reals.rough(reals.divide(shown.small, shown.large)), 1e300) if ordered else math.nan
        return _Told(
            text=explaining.summary(judgement),
            shown=Entry(
                "=" if shown.op == "=" else "≤", small, large, abs(small - large) if judgement.refutes else 0
            ),
            parts=1,
            entries=1,
            broken=judgement.refutes,
            informative=True,
            tightness=None if math.isnan(tightness) else tightness,
            ratio=closeness(shown),
        )

    def examples(self) -> Iterator[Instance]:
        return map(Instance, self.claim.examples)

    def restore(self, arguments: Arguments, choices: Sequence[Value] | None) -> Instance | None:
        with contextlib.suppress(InputError):
            if self.judgement(instance := Instance(arguments))[1].facts is not Truth.UNKNOWN:
                return instance
        return None

    def shrink(self, instance: Instance, fails: Callable[[Instance], bool]) -> None:
        exact, judgement = self.judgement(instance)
        if judgement.refutes:
            search = self.searcher
            exact = shrinking.on_a_grid(search, shrinking.fewer_entries(search, exact))
            fails(self.instance(shrinking.Simplifier(search, exact, lambda found: found.refutes).simplest()))

    def search(self, examiner: Examiner) -> Growth | None:
        self.effort = examiner.tester.budget.instances / Budget().instances
        rng = np.random.default_rng(examiner.tester.fresh_seed())
        search = self.searcher = Search(self.formula, rng, self.effort, self._beat)
        hidden = [link for link in self.formula.conclusion if link.op in HIDDEN]
        try:
            if len(hidden) < len(self.formula.conclusion):
                search.run()
            found = self._growth(examiner) if hidden else None
            self._examine_the_closest(examiner)
            if not hidden:
                # A short search must not cost a claim the proof that it expects.
                effort = max(self.effort, self.claim.expected == Verdict.PROVED)
                self.attempt = solver.consult(search, effort, met=bool(examiner.evidence.whole.instances))
                for exact in self.attempt.points:
                    self._examine(examiner, exact)
        except Refuted as refuted:
            self._examine(examiner, refuted.exact)
        finally:
            examiner.evidence.count_batch(search.instances)
        return found

    def _examine(self, examiner: Examiner, exact: Exact) -> Sample | None:
        return examiner.examine(Account(), self.instance(exact), 0)

    def _examine_the_closest(self, examiner: Examiner) -> None:
        search = self.searcher
        for best in (search.tightest, search.fittest):
            for exact in (
                candidates(best.space, best.plan, best.position)
                if best.space and best.plan and best.position
                else ()
            ):
                if (
                    exact.space.extents.entries < explaining.LARGEST
                    and (first := search.judge(exact)).facts is Truth.TRUE
                    and first.shown
                ):
                    least = closeness(first.shown) - 1e-4

                    def close(found: Judgement, least: float = least) -> bool:
                        return (
                            found.facts is Truth.TRUE
                            and found.shown is not None
                            and closeness(found.shown) > least
                        )

                    self._examine(examiner, shrinking.Simplifier(search, exact, close).rounded())
                    break
        rows = search.sizes.small[: 3 * 4 ** len(self.formula.sizes)]
        wanted = self.claim.regimes or not examiner.evidence.whole.instances
        for turn in range(FOR_REGIMES if wanted and rows and search.instances else 0):
            if (
                space := search.sizes.space(rows[turn * 7 % len(rows)])
            ) and space.extents.entries < explaining.LARGEST:
                for exact in candidates(
                    space, search.plans[0], search.drawer.draw(space.shapes, 1, 1 + turn % 2)
                ):
                    self._examine(examiner, exact)
                    break

    def _growth(self, examiner: Examiner) -> Growth:
        found, limits = Growth({}, [], False, None, {}, {}), orders.limits_of(self.formula)
        if not limits:
            raise InputError("this hides a constant, but has no number that can grow, or go to an open end")
        worst: list[tuple[bool, float, Exact]] = []
        for link in (link for link in self.formula.conclusion if link.op in HIDDEN):
            found = replace(found, logs=found.logs or link.op == "Õ")
            for limit in limits:
                self.heartbeat()
                ratios, doubted = orders.ladder(self.searcher, limits, limit, link)
                points = [(rung, ratio) for rung, (ratio, _) in ratios.items()]
                if len(points) >= growth.FEWEST and str(limit) not in found.doubted:
                    found.ratios[str(limit)] = points
                    found.doubted.extend([str(limit)] * doubted)
                worst += [(doubted, ratio, exact) for ratio, exact in ratios.values()]
        if not found.ratios:
            found.ratios[str(limits[0])] = []
        samples = (
            self._examine(examiner, exact)
            for *_, exact in sorted(worst, key=lambda each: each[:2], reverse=True)
        )
        return replace(found, worst=next(filter(None, samples), None))

    def prove(self) -> Proof:
        search, attempt = self.searcher, self.attempt or solver.Outcome()
        if search.uncertified:
            note = "This point breaks the statement, but balls cannot tell if it meets the facts: "
            return Proof(
                note=f"{note}{self._point(search.uncertified)}. Write its equations with :=.",
                verdict=Verdict.INCONCLUSIVE,
            )
        if search.undefined:
            simple = shrinking.Simplifier(
                search, search.undefined, lambda found: found.undefined, shrinking.WORK / 20
            ).simplest()
            note = f"The facts allow a point at which a side is undefined: {self._point(simple)}."
            return Proof(note=note, verdict=None if search.instances else Verdict.VACUOUS)
        if not (search.instances or attempt.points):
            note = (
                "The facts contradict each other."
                if attempt.contradictory
                else "No point that meets the facts was found."
            )
            return Proof(note=note, verdict=Verdict.VACUOUS)
        return Proof(attempt.proof, attempt.note)

    def _point(self, exact: Exact) -> str:
        arguments = self.instance(exact).arguments
        return (
            ", ".join(spelling.lines(name, value)[0][:200] for name, value in arguments.items())
            or "the only one"
        )

    def annotate(self, witness: Witness, trial: Trial) -> Witness:
        if trial.instance not in self._known:
            return witness
        exact, judgement = self._known[trial.instance]
        return replace(witness, notes=explaining.parts(exact.space, judgement), certified=judgement.refutes)
