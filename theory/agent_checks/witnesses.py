"""The witness of an agent's fault: cut at its first bad step, and tried again."""

from dataclasses import replace

from hypothesis import strategies as st

from ..._base.errors import InputError
from ...algorithms import Agent
from ..checking import Result, Witness, replay
from ..checking.heartbeat import Heartbeat, Listener
from ..checking.instances.instance import Instance
from ..checking.trials.calls import Caller
from ..checking.trials.sample import Sample
from ..statements import Verdict
from ..strategies.horizons import RegretBound
from .optimism import stays_optimistic
from .protocol import follows_the_protocol
from .reference_match import behaves_like, is_randomized
from .regret import regret_claim


def cut(result: Result) -> Result:
    """An agent may set its constants by T. If the fault needs that, it is still told the `planned` steps."""
    if result.verdict != Verdict.REFUTED or (witness := result.witness) is None:
        return result
    trials = Sample(
        result.claim, Caller(result.claim, Heartbeat()), Instance(witness.arguments), witness.seed
    ).extend(witness.trials)
    planned = witness.arguments["steps"]
    last = max((outcome.step or planned for outcome in trials.outcomes if outcome.broken), default=planned)
    for told in ({}, {"planned": planned}) if last < planned else ():
        shorter = replace(witness, arguments=witness.arguments | {"steps": last} | told)
        again = replay(result.claim, shorter).witness
        if again and again.confirmed and again.summary == witness.summary:
            return _amended(result, shorter)
    return result


def with_its_bound(result: Result, most: RegretBound) -> Result:
    """The bound's value is all of it that one instance needs."""
    if (witness := result.witness) is None or witness.kind == "error":
        return result
    return with_subject(result, bound=str(float(most(witness.arguments["mdp"], witness.arguments["steps"]))))


def with_subject(result: Result, **more: object) -> Result:
    witness = result.witness
    return _amended(result, replace(witness, subject=(witness.subject or {}) | more)) if witness else result


def _amended(result: Result, witness: Witness) -> Result:
    if witness.path:
        witness.save(witness.path)
    return replace(result, witness=witness)


def replay_on(agent: Agent, reference: Agent | None, witness: Witness, listener: Listener) -> Result:
    options, mdps = witness.subject or {}, st.just(witness.arguments["mdp"])
    p, tolerance = options.get("p", 0.05), options.get("tolerance", 1e-6)
    match witness.claim.rpartition("/")[2]:
        case "like":
            if reference is None:
                raise InputError(f"{witness.path} does not say where its reference is: name it with --like")
            randomized = options["randomized"] if "randomized" in options else is_randomized(reference, mdps)
            claim = behaves_like(agent, reference, mdps, tolerance, randomized)
        case "optimistic":
            claim = stays_optimistic(agent, mdps, p, tolerance, longest=1)
        case "regret":
            if "bound" not in options:
                raise InputError(f"{witness.path} holds no bound: call check_agent, which tries it first")
            claim = regret_claim(agent, lambda mdp, steps: float(options["bound"]), p)
        case _:
            claim = follows_the_protocol(agent, mdps, options.get("needs_values", False))
    return replay(claim, witness, listener)
