"""§1.2: in Figure 1.1, the number of steps decides whether the richer side is worth the crossing.

Totals are undiscounted and in the figure's units. Each claim looks at every T up to `LONGEST` at once.
"""

from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st

from ...._base.checks import Floats
from ....algorithms import watch
from ....algorithms.tabular.fixed_policies import Constant
from ....mdps import Episodic, TabularMDP, crossing, solve
from ....mdps.families import LEFT, RIGHT
from ...statements import Budget, Comparison, at_least, claim, equal
from ...statements.claims import Strategies
from ...strategies import reals

LONGEST = 60
FIGURES: Strategies = {
    "middle": st.integers(1, 12),
    "stay": reals(),
    "leave": reals(),
    "rich": reals(3.0, 4.0),
}
BUDGET = Budget(instances=400)
CLOSEST = {"middle": 1, "stay": 1, "leave": 0, "rich": 3}


def in_figure_units(rewards: Floats) -> Floats:
    return 5 * rewards - 1


def totals(mdp: TabularMDP, action: int) -> Floats:
    """What always playing `action` earns in T steps."""
    (run,) = watch(Constant(action), mdp, LONGEST, tables=False)
    return np.cumsum(in_figure_units(run.rewards))


def best_totals(mdp: TabularMDP) -> Floats:
    """The most that can be earned in T steps, which is V* with T steps of an episode left."""
    episodic = TabularMDP(mdp.transitions, in_figure_units(mdp.rewards), Episodic(LONGEST))
    return solve(episodic).values[-2::-1, 0]


@claim("liu/ex-1.2", source="Liu (2022), §1.2", over=FIGURES, examples=[CLOSEST], budget=BUDGET)
def crossing_pays_in_time(middle: int, stay: float, leave: float, rich: float) -> Iterator[Comparison]:
    """In Figure 1.1, crossing at once beats staying if T ≥ 2N + 2, by at least 1. Staying is best if T ≤ N.

    Each side is one state. The second part needs that the step that leaves pays no more than one that stays.
    """
    mdp, steps = crossing(0, middle, stay, leave, rich), np.arange(1, LONGEST + 1)
    staying, long, short = totals(mdp, LEFT), steps >= 2 * middle + 2, steps <= middle
    yield at_least(totals(mdp, RIGHT)[long], staying[long] + 1, steps=steps[long], label="crossing")
    if leave <= stay:
        yield equal(staying[short], best_totals(mdp)[short], steps=steps[short], label="staying")


@claim(
    "liu/ex-1.2-literal",
    source="Liu (2022), §1.2",
    expected="refuted",
    over=FIGURES,
    examples=[CLOSEST],
    budget=BUDGET,
)
def crossing_pays_a_step_sooner(middle: int, stay: float, leave: float, rich: float) -> Comparison:
    """In Figure 1.1, crossing at once earns at least as much as staying if T ≥ 2N + 1."""
    mdp, steps = crossing(0, middle, stay, leave, rich), np.arange(1, LONGEST + 1)
    long = steps >= 2 * middle + 1
    return at_least(totals(mdp, RIGHT)[long], totals(mdp, LEFT)[long], steps=steps[long])
