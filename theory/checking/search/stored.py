"""The first stage: the counterexample that an earlier run saved, and the claim's examples."""

import inspect
from collections.abc import Iterator

from ...statements.claims import Arguments, Claim
from ..instances.choices import Instance, explicit_examples
from ..trials.tester import Found
from ..witnesses.witness import Witness
from .examiner import Account, Examiner


def try_stored(examiner: Examiner, saved: Witness | None) -> None:
    """Raises `Found` if one of them breaks the claim."""
    if saved is not None:
        _try_saved(examiner, saved)
    account = Account()
    for arguments in list(_examples(examiner.tester.claim)):
        examiner.examine(account, Instance(arguments), examiner.tester.fresh_seed())


def _try_saved(examiner: Examiner, saved: Witness) -> None:
    """Its choices go through today's strategies, so it cannot refute a claim that has since excluded it.

    If it no longer breaks the claim, it changes neither the counts nor the search.
    """
    if not saved.choices or (instance := examiner.source.rebuild(saved.choices)) is None:
        return
    tester, seed = examiner.tester, saved.seed + saved.trials - 1
    state, trials = tester.random.getstate(), tester.trials
    sample = tester.sample(instance, seed, 1)
    if sample.settled or sample.statistical:
        tester.random.seed(f"again {seed}")
        try:
            tester.accuse(sample, saved.trials)
        except Found:
            examiner.evidence.count(sample, stored=True)
            raise
    tester.random.setstate(state)
    tester.trials = trials
    tester.aside.pop(instance, None)


def _examples(claim: Claim) -> Iterator[Arguments]:
    """As under `@given`, the positional arguments of an `@example` are the last parameters that are drawn."""
    yield from claim.examples
    drawn = [name for name in inspect.signature(claim.function).parameters if name in claim.required]
    for values, named in [*explicit_examples(claim), *explicit_examples(claim.function)]:
        if len(values) > len(drawn):
            raise TypeError(f"an @example has {len(values)} values, and the claim draws {len(drawn)}")
        yield dict(zip(drawn[len(drawn) - len(values) :], values, strict=True)) | named
