"""Checks of a user's own agent. Each is a claim like any other, built around the agent."""

import os
from dataclasses import replace

from hypothesis import strategies as st

from ..._base.checks import non_negative
from ..._base.errors import InputError
from ...algorithms import Agent
from ...algorithms.running.protocol import made_for, name_of
from ...mdps import Discounted, TabularMDP
from ...mdps.settings import Setting
from ..checking import Result, check
from ..checking.witness import FOLDER
from ..statements import Budget, Verdict
from ..strategies.settings import OF_A_KIND, drawn_settings
from .instances import fixed_sizes, suitable_mdps, takes_coins
from .optimism import stays_optimistic
from .patience import patient_runs
from .protocol import follows_the_protocol, takes
from .reference_match import behaves_like
from .regret import SizesBound, any_mdp, keeps_its_bound

__all__ = ["check_agent"]

LONGEST = 12_000  # Steps of a run whose values are watched. Deep effort takes ten times as many.


def check_agent(
    agent: Agent,
    *,
    like: Agent | None = None,
    optimistic: bool = False,
    regret_at_most: SizesBound | None = None,
    p: float = 0.05,
    tolerance: float = 1e-6,
    mdps: st.SearchStrategy[TabularMDP] | None = None,
    setting: Setting | type[Setting] | None = None,
    seed: int = 0,
    effort: str = "standard",
    witnesses: str | os.PathLike[str] | None = FOLDER,
) -> Result:
    """Check the protocol, then each property that is asked for. The first result short of `survived` ends it.

    like: its actions and `q_values` are those of this agent, to `tolerance`, up to the choice among ties.
    optimistic: with probability 1 − p, its `q_values` never fall below Q*.
    regret_at_most: with probability 1 − p, its regret is at most `regret_at_most(S, A, gamma, T)`. In place
    of gamma it gets an episodic MDP's horizon, and for average reward the diameter, or 1 if that is more.
    setting: of the MDPs. Unless given, it is the one that `like` or `agent` is made for, or else discounted.
    """
    if not 0 <= p < 1:
        raise InputError(f"p is the probability of failure, in [0, 1), not {p!r}")
    if not (regret_at_most is None or takes(regret_at_most, 4)):
        raise InputError("regret_at_most must be a function of (S, A, gamma, T)")
    for given in (agent, like):
        if isinstance(given, type) and given.__module__.startswith("gammaregret."):
            raise InputError(f"a shipped agent is made from its settings: write {given.__name__}(…)")
    non_negative("tolerance", tolerance)
    if mdps is not None and setting is not None:
        mdps = st.builds(TabularMDP.with_setting, mdps, drawn_settings(setting))
    own, sizes = mdps is not None, fixed_sizes(like, agent)
    setting = None if own else _setting(setting, like, agent)
    mdps = suitable_mdps(sizes, setting, takes_coins(like, agent)) if mdps is None else mdps
    longest = max(LONGEST, Budget(steps=LONGEST).at(effort).steps)
    patient = [] if own or like is None or setting is None else patient_runs(like, setting, sizes, longest)
    claims = [follows_the_protocol(agent, mdps, needs_values=optimistic)]
    if like is not None:
        claims.append(behaves_like(agent, like, mdps, tolerance, longest, patient))
    if optimistic:
        claims.append(stays_optimistic(agent, mdps, p, tolerance, longest))
    for claim in claims:
        result = check(claim, seed, effort, witnesses=witnesses)
        if result.verdict != Verdict.SURVIVED:
            return result
    if like is not None or optimistic:
        longest = max([longest, *(run["steps"] for run in patient)])
        late = f"No run was longer than {longest:,} steps, so a slip that shows only later would pass."
        result = replace(result, note=f"{result.note} {late}".strip())
    if regret_at_most is not None:
        claim = keeps_its_bound(agent, regret_at_most, mdps if own or sizes else any_mdp(setting), p, effort)
        earlier, result = result.note, check(claim, seed, effort, witnesses=witnesses)
        if result.verdict == Verdict.SURVIVED:
            return replace(result, note=f"{earlier}\n{result.note}".strip())
    return result


def _setting(given: Setting | type[Setting] | None, *agents: Agent | None) -> Setting | type[Setting] | None:
    """None stands for discounted MDPs of any γ."""
    setting = given or next(filter(None, map(made_for, agents)), Discounted)
    if (kind := setting if isinstance(setting, type) else type(setting)) not in OF_A_KIND:
        raise InputError(f"setting must be one such as Episodic(5) or AverageReward(), not {setting!r}")
    for agent in agents:
        if (its := made_for(agent)) and its is not kind:
            raise InputError(f"{name_of(agent)} is made for the {its.kind} setting, not the {kind.kind} one")
    return None if setting is Discounted else setting
