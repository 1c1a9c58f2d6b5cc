"""False claims and a faulty agent of a user. Version 0.1.0 wrote the other files in this folder from them."""

from hypothesis import strategies as st

from gammaregret import at_most, claim
from gammaregret.mdps import AverageReward, Episodic, solve
from gammaregret.theory.strategies import linear_mdps, tabular_mdps


@claim(over={"mdp": tabular_mdps(settings=Episodic, staged=True)}, label="lem:small")
def episodic(mdp):
    return at_most(solve(mdp).values, 1)


@claim(over={"mdp": tabular_mdps(settings=AverageReward)}, uses=["episodic", "absent"])
def average(mdp):
    return at_most(solve(mdp).gain, 0.5)


@claim(over={"mdp": linear_mdps()})
def linear(mdp):
    return at_most(mdp.features.shape[-1], 1)


@claim(over={"day": st.dates()})
def drawn(day):
    return at_most(day.month, 6)


class Forgetful:
    def __init__(self, task):
        self.n_actions = task.n_actions

    def act(self, state):
        return 0

    def observe(self, state, action, reward, next_state):
        pass

    def q_values(self, state):
        return [0.0] * self.n_actions
