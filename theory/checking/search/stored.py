"""The first stage: the counterexample that an earlier run saved, and the claim's examples."""

from ..interfaces import Instances
from ..trials.tester import Found
from ..witnesses.witness import Witness
from .examiner import Account, Examiner


def try_stored(examiner: Examiner, instances: Instances, saved: Witness | None) -> None:
    """Raises `Found` if one of them breaks the claim."""
    examples, account = list(instances.examples()), Account()
    if saved is not None:
        _try_saved(examiner, instances, saved)
    for example in examples:
        examiner.examine(account, example, examiner.tester.fresh_seed(), stored=True)


def _try_saved(examiner: Examiner, instances: Instances, saved: Witness) -> None:
    """If it no longer breaks the claim, it changes neither the counts nor the search."""
    if (instance := instances.restore(saved.arguments, saved.choices)) is None:
        return
    tester, seed = examiner.tester, saved.seed + saved.trials - 1
    state, trials = tester.random.getstate(), tester.trials
    sample = tester.sample(instance, seed, 1)
    if sample.settled or sample.statistical or (sample.random and not sample.outcomes):
        tester.random.seed(f"again {seed}")
        try:
            tester.accuse(sample, saved.trials)
        except Found as found:
            if found.sample.outcomes:
                examiner.evidence.count(found.sample, stored=True)
            raise
    tester.random.setstate(state)
    tester.trials, tester.pending = trials, None
    tester.aside.pop(instance, None)
