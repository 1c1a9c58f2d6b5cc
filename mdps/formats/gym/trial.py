"""A trial run of a copy of an environment, to see whether its `step` does what a table says."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from operator import index
from typing import Any

from ...._base.checks import spell
from .table import Entry, Table

FEWEST_STEPS, STEPS_A_PAIR, MOST_STEPS = 2000, 20, 20_000
RESETS = 100
SURPRISE = 30  # By Chernoff's bound, a true probability is doubted with a chance below 2·exp(−30).


def starts_of(env: Any) -> Counter[int]:
    return Counter(index(env.reset(seed=seed)[0]) for seed in range(RESETS))


def disagreement(source: Any, outer: Any, table: Table) -> str | None:
    """What `outer` did that is not in the table. `source` is the layer whose observations are the states."""
    seen: list[Any] = [None]
    source.step, source.reset = _watched(source.step, seen), _watched(source.reset, seen)
    # Steps to an action that is still untried, as far as is known. The run heads for the nearest.
    distances = {state: dict.fromkeys(row, 0) for state, row in table.items()}
    counts: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    outer.reset(seed=0)
    for _ in range(min(FEWEST_STEPS + STEPS_A_PAIR * sum(map(len, table.values())), MOST_STEPS)):
        row = distances[state := index(seen[0])]
        action = min(row, key=row.__getitem__)
        _, reward, ended, truncated, _ = outer.step(action)
        step = Entry(1, index(seen[0]), float(reward), bool(ended))
        entries = table[state][action]
        if (place := _place(step, entries)) is None:
            return (
                f"action {action} in state {state} led to state {step.successor}, paid {spell(step.reward)} "
                f"and {'ended' if ended else 'did not end'} the episode"
            )
        counts[state, action][place] += 1
        if ended or truncated:
            outer.reset()
        row[action] = 1 + max(row[action], min(distances[index(seen[0])].values()))
    for (state, action), found in counts.items():
        if cause := _wrong_frequency(table[state][action], found):
            return f"action {action} in state {state} {cause}"
    return None


def _watched(method: Callable[..., Any], seen: list[Any]) -> Callable[..., Any]:
    def watch(*arguments: Any, **keywords: Any) -> Any:
        result = method(*arguments, **keywords)
        seen[0] = result[0]
        return result

    return watch


def _place(step: Entry, entries: list[Entry]) -> int | None:
    """That of the first entry with this outcome. Rewards may be in single precision."""
    for place, entry in enumerate(entries):
        alike = (entry.successor, entry.ended) == (step.successor, step.ended)
        if alike and math.isclose(entry.reward, step.reward, rel_tol=1e-6, abs_tol=1e-12):
            return place
    return None


def _wrong_frequency(entries: list[Entry], found: Counter[int]) -> str | None:
    chances: dict[Any, float] = defaultdict(float)
    for entry in entries:
        chances[_place(entry, entries)] += entry.probability
    for place, chance in chances.items():
        share, chance = found[place] / found.total(), min(chance, 1 - 1e-6)
        sides = (share, chance), (1 - share, 1 - chance)
        if found.total() * sum(p * math.log(p / q) for p, q in sides if p > 0 and q > 0) > SURPRISE:
            return (
                f"led to state {entries[place].successor} in {found[place]} of {found.total()} steps, "
                f"though its probability is {chance:.3g}"
            )
    return None
