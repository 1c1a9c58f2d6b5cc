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
from ..checking.witnesses.witness import FOLDER
from ..statements import Budget, Claim, Verdict
from ..strategies.settings import OF_A_KIND, drawn_settings
from .instances import fixed_sizes, suitable_mdps, takes_random_rewards
from .long_run import long_runs
from .optimism import stays_optimistic
from .protocol import follows_the_protocol
from .reference_match import ALL_TIED, ONLY_VALUES, behaves_like, in_single_precision, is_randomized
from .regret import GivenBound, any_mdp, keeps_its_bound, on_mdps
from .subjects import address, mark
from .witnesses import cut, with_its_bound

__all__ = ["check_agent"]

TOLERANCE, SINGLE_TOLERANCE = 1e-6, 1e-4  # The default, and what it becomes for values in single precision.
LONGEST = 12_000  # Steps of a run whose values are watched. Deep effort takes ten times as many.


def check_agent(
    agent: Agent,
    *,
    like: Agent | None = None,
    optimistic: bool = False,
    regret_at_most: GivenBound | None = None,
    p: float = 0.05,
    tolerance: float = TOLERANCE,
    mdps: st.SearchStrategy[TabularMDP] | None = None,
    setting: Setting | type[Setting] | None = None,
    seed: int = 0,
    effort: str = "standard",
    witnesses: str | os.PathLike[str] | None = FOLDER,
) -> Result:
    """Check the protocol, then each property that is asked for. The first result short of `survived` ends it.

    like: its actions and `q_values` are those of this agent, to `tolerance`, up to the choice among ties.
    If that agent is randomized, only the values are compared.
    optimistic: with probability 1 − p, its `q_values` never fall below Q*.
    regret_at_most: with probability 1 − p, its regret is at most `regret_at_most(S, A, gamma, T)`. In place
    of gamma it gets an episodic MDP's horizon, and for average reward the diameter, or 1 if that is more.
    It may also be a function of `(mdp, T)`, or a `Bound`.
    setting: of the MDPs. Unless given, it is the one that `like` or `agent` is made for, or else discounted.
    """
    if not 0 <= p < 1:
        raise InputError(f"p is the probability of failure, in [0, 1), not {p!r}")
    most = None if regret_at_most is None else on_mdps(regret_at_most, agent)
    for given in (agent, like):
        if isinstance(given, type) and given.__module__.startswith("gammaregret."):
            raise InputError(f"a shipped agent is made from its settings: write {given.__name__}(…)")
    non_negative("tolerance", tolerance)
    if mdps is not None and setting is not None:
        mdps = st.builds(TabularMDP.with_setting, mdps, drawn_settings(setting))
    own, sizes = mdps is not None, fixed_sizes(like, agent)
    setting = None if own else _setting(setting, like, agent)
    mdps = suitable_mdps(sizes, setting, takes_random_rewards(like, agent)) if mdps is None else mdps
    longest = max(LONGEST, Budget(steps=LONGEST).at(effort).steps)
    randomized = like is not None and is_randomized(like, mdps)
    long = [] if own or like is None or setting is None else long_runs(like, setting, sizes, longest)
    options = {
        "p": p,
        "tolerance": tolerance,
        "randomized": randomized,
        "needs_values": optimistic or randomized,
    }

    def checked(claim: Claim, against: object = None) -> Result:
        names = {"agent": address(agent), "like": like and address(like), "mark": mark(agent, against)}
        return check(replace(claim, subject=names | options), seed, effort, witnesses=witnesses)

    result = checked(follows_the_protocol(agent, mdps, needs_values=optimistic or randomized))
    if (
        result.verdict == Verdict.SURVIVED
        and tolerance == TOLERANCE
        and in_single_precision(mdps, agent, like)
    ):
        options["tolerance"] = tolerance = SINGLE_TOLERANCE
    if like is not None and result.verdict == Verdict.SURVIVED:
        result = cut(checked(behaves_like(agent, like, mdps, tolerance, randomized, longest, long), like))
        if result.verdict == Verdict.VACUOUS:
            return replace(result, note=ALL_TIED)
    if optimistic and result.verdict == Verdict.SURVIVED:
        result = cut(checked(stays_optimistic(agent, mdps, p, tolerance, longest)))
    if result.verdict != Verdict.SURVIVED:
        return result
    if like is not None or optimistic:
        longest = max([longest, *(run["steps"] for run in long)])
        late = f"No run was longer than {longest:,} steps, so a slip that shows only later would pass."
        result = replace(result, note=" ".join([result.note, late, ONLY_VALUES * randomized]).strip())
    if most is None:
        return result
    claim = keeps_its_bound(agent, most, mdps if own or sizes else any_mdp(setting), p, effort)
    earlier, result = result.note, with_its_bound(checked(claim, regret_at_most), most)
    return (
        replace(result, note=f"{earlier}\n{result.note}".strip())
        if result.verdict == Verdict.SURVIVED
        else result
    )


def _setting(given: Setting | type[Setting] | None, *agents: Agent | None) -> Setting | type[Setting] | None:
    """None stands for discounted MDPs of any γ."""
    setting = given or next(filter(None, map(made_for, agents)), Discounted)
    if (kind := setting if isinstance(setting, type) else type(setting)) not in OF_A_KIND:
        raise InputError(f"setting must be one such as Episodic(5) or AverageReward(), not {setting!r}")
    for agent in agents:
        if (its := made_for(agent)) and its is not kind:
            raise InputError(f"{name_of(agent)} is made for the {its.kind} setting, not the {kind.kind} one")
    return None if setting is Discounted else setting
