"""Before a pass, the judge looks where the evaluator is likeliest to have hidden a miss."""

from ...statements.outcome import Outcome
from ..interfaces import LONG_RUN, Doubt
from ..trials.evidence import Evidence
from ..trials.sample import Sample
from ..trials.tester import Found, Tester

MISSES = 24  # The most of each kind that are examined.
MOSTLY = 9  # A claim with so many instances set aside for each that was decided has not been checked.


def second_look(tester: Tester, evidence: Evidence, worst: Sample | None) -> None:
    """What it finds is held by the tester. `worst` is the random instance that looked worst."""
    held = any(doubt is Doubt.HOLDS for doubt, _ in tester.aside.values())
    if held and len(tester.aside) > MOSTLY * evidence.whole.instances:
        tester.judge.widen()
    closest = filter(None, [evidence.whole.tightest, evidence.closest, worst])
    samples = dict.fromkeys([*closest, *evidence.extremes.largest()])
    examined = {sample: look_again(tester, sample) for sample in samples}
    for sample, outcome in evidence.extremes.misses(min(MISSES, 2 + evidence.whole.instances // 16)):
        if _is_worth_a_look(tester, sample) and outcome is not examined.get(sample):
            _examine_its_miss(tester, sample, outcome)


def look_again(tester: Tester, sample: Sample) -> Outcome | None:
    """Gives the outcome that it has examined."""
    if not _is_worth_a_look(tester, sample):
        return None
    trial = sample.trial(outcome := sample.outcomes[0] if sample.statistical else sample.shown)
    if entry := tester.judge.look_again(trial, outcome):
        tester.hold(Found("within tolerance", sample, seed=trial.seed, summary=str(entry)))
    elif not sample.statistical:
        _examine_its_miss(tester, sample, outcome)
    elif sample.fails_within_tolerance:
        hidden = [each for each in sample.outcomes if each.within_tolerance]
        _examine_its_miss(tester, sample, sorted(hidden, key=lambda each: each.miss)[len(hidden) // 2])
    return outcome


def _is_worth_a_look(tester: Tester, sample: Sample) -> bool:
    return bool(sample.outcomes) and sample.cost <= LONG_RUN and not tester.pending


def _examine_its_miss(tester: Tester, sample: Sample, outcome: Outcome) -> None:
    if entry := outcome.within_tolerance:
        finding = tester.judge.miss(trial := sample.trial(outcome, entry))
        if isinstance(finding, str) or finding is Doubt.STEADY:
            tester.hold(Found("within tolerance", sample, seed=trial.seed, summary=str(entry)))
