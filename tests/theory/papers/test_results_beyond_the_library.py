"""Five results that the library lacks, from five areas, with the names of docs/field.md alone."""

import inspect

import numpy as np
import pytest

from gammaregret import at_most, check, claim, equal, formula
from gammaregret.mdps import Episodic
from gammaregret.theory.quantities import hedge, linear_td, policy_values, robust_values, trajectories
from gammaregret.theory.strategies import (
    ergodic_mdps,
    loss_sequences,
    policies,
    positive,
    reals,
    state_features,
    tabular_mdps,
)


def soft_policy_improvement(slip):
    """Haarnoja, Zhou, Abbeel and Levine (2018), Lemma 2."""
    facts = ["discounted MDP", rf"\pi' := \mathrm{{softmax}}({slip} Q^\pi_\tau / \tau)"]
    return formula("improvement", r"Q^{\pi'}_\tau \ge Q^\pi_\tau", facts)


def size_of_the_td_limit(slip):
    """Bhandari, Russo and Singal (2018), Lemma 7."""

    @claim(over={"mdp": ergodic_mdps(), "policy": policies, "features": state_features})
    def lemma(mdp, policy, features):
        td = linear_td(mdp, policy, features)
        return at_most(slip * np.linalg.norm(td.fixed_point), 2 / (td.omega * (1 - mdp.gamma) ** 3) ** 0.5)

    return lemma


def importance_sampling(slip):
    """Precup, Sutton and Singh (2000): the estimate from whole episodes is unbiased."""
    mdps, random = tabular_mdps(2, 2, settings=Episodic), lambda mdp: positive(policies(mdp, stochastic=True))

    @claim(over={"mdp": mdps, "target": random, "behaviour": random})
    def lemma(mdp, target, behaviour):
        chances, index = trajectories(mdp, behaviour)
        weights, returns = (target / behaviour)[index].prod(axis=1), mdp.rewards[index[1:]].sum(axis=1)
        return equal(chances @ (weights**slip * returns), policy_values(mdp, target)[0, 0])

    return lemma


def small_losses(slip):
    """Freund and Schapire (1997), Theorem 2."""

    @claim(over={"losses": loss_sequences(), "eta": reals(0.01, 5)})
    def lemma(losses, eta):
        most = (eta * losses.sum(axis=0).min() + np.log(losses.shape[1]) / slip) / (1 - np.exp(-eta))
        return at_most((hedge(losses, eta) * losses).sum(), most, trivial=len(losses))

    return lemma


def price_of_robustness(slip):
    """The simulation lemma, for the worst transitions within an L1 radius."""

    @claim(over={"mdp": tabular_mdps(), "policy": policies, "radius": reals(0, 2)})
    def lemma(mdp, policy, radius):
        gaps = policy_values(mdp, policy) - robust_values(mdp, policy, radius)
        return at_most(
            slip * gaps, mdp.gamma * radius / 2 / (1 - mdp.gamma) ** 2, trivial=1 / (1 - mdp.gamma)
        )

    return lemma


@pytest.mark.slow
@pytest.mark.usefixtures("unshrunk")
@pytest.mark.parametrize(
    "result",
    [soft_policy_improvement, size_of_the_td_limit, importance_sampling, small_losses, price_of_robustness],
)
def test_it_takes_ten_lines_and_holds_only_without_a_slip(result):
    assert sum(bool(line.strip()) for line in inspect.getsourcelines(result)[0]) <= 10
    check(result(1), witnesses=None).require()
    assert check(result(3), witnesses=None).verdict == "refuted"
