"""How a claim that is a Python function is checked: it can only be sampled, and run in other arithmetics."""

import contextlib
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from ..statements.claims import Arguments, Claim
from .asymptotics.growth import Growth
from .asymptotics.held import climb_held
from .asymptotics.ladder import climb, hidden_constant
from .confirming.arithmetic.user_code import UserCode
from .confirming.judge import RerunJudge
from .heartbeat import Heartbeat
from .instances.choices import Value
from .instances.engines import source_of
from .instances.instance import Instance
from .instances.simplifying import simplify
from .instances.source import Source
from .interfaces import LONG_RUN, Method, Proof, Trial
from .search.examiner import Examiner
from .search.schedule import Schedule
from .trials.calls import Caller, generator
from .trials.sample import Sample
from .witnesses.witness import Witness

OF_OBLIGATIONS = "This proof is of the claim's own obligations. Nothing checks that they imply the claim."


def method_of(claim: Claim, heartbeat: Heartbeat) -> Method:
    kind = _FunctionClaim(claim, heartbeat, Caller(claim, heartbeat))
    return Method(
        kind, kind.search, kind.call, partial(RerunJudge, UserCode(claim)), kind.prove, kind.annotate
    )


@dataclass
class _FunctionClaim:
    claim: Claim
    heartbeat: Heartbeat
    call: Caller

    def _source(self, claim: Claim) -> Source:
        return source_of(
            claim.strategy(),
            lambda arguments: self.call.outcome(arguments, generator(claim, 0)),
            self.heartbeat,
        )

    @cached_property
    def source(self) -> Source:
        return self._source(self.claim)

    def examples(self) -> Iterator[Instance]:
        """As under `@given`, an `@example`'s positional arguments are the last parameters that are drawn."""
        claim, _ = self.claim, self.source  # A slip in `over` is named before any example runs.
        yield from map(Instance, claim.examples)
        drawn = [name for name in inspect.signature(claim.function).parameters if name in claim.required]
        for test in (claim, claim.function):
            for example in reversed(getattr(test, "hypothesis_explicit_examples", [])):
                if len(values := example.args) > len(drawn):
                    raise TypeError(f"an @example has {len(values)} values, and the claim draws {len(drawn)}")
                if not example.raises:
                    yield Instance(
                        dict(zip(drawn[len(drawn) - len(values) :], values, strict=True)) | example.kwargs
                    )

    def restore(self, arguments: Arguments, choices: Sequence[Value] | None) -> Instance | None:
        """Only the strategies know what the claim is about, so the choices go through today's."""
        return self.source.rebuild(choices) if choices else None

    def shrink(self, instance: Instance, fails: Callable[[Instance], bool]) -> None:
        if instance.source:
            simplify(instance.source, instance, fails)

    def search(self, examiner: Examiner) -> Sample | Growth | None:
        if (hidden := hidden_constant(examiner, self.source)) is None:
            return Schedule(examiner, self.source).run()
        if hidden.depends_on:
            return climb_held(examiner, self._source, hidden)
        return climb(examiner, self._source, self.claim, hidden, examiner.tester.budget)

    def prove(self) -> Proof:
        if self.claim.proof is None:
            return Proof()
        obligations = list(self.claim.proof())
        if obligations and not (unproved := [each for each in obligations if not each.holds()]):
            return Proof((OF_OBLIGATIONS, *(f"Proved: {each}." for each in obligations)))
        return Proof(note=f"The prover did not establish {unproved[0] if obligations else 'anything'}.")

    def annotate(self, witness: Witness, trial: Trial) -> Witness:
        """With what the strategies and one more call of the claim pass to `hypothesis.note`."""
        notes: list[str] = []
        if trial.steps <= LONG_RUN or witness.kind == "counterexample":
            with contextlib.suppress(Exception):
                self.call(trial.instance, generator(self.claim, trial.seed), notes)
        return replace(witness, notes=notes)
