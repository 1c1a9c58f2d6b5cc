"""The arguments of a witness as lines that can be checked by hand. A small MDP is a table."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from ....mdps import MarkovGame, TabularMDP
from .exact_mdp import ExactMDP

MOST_ROWS = 40


def lines(name: str, value: object) -> list[str]:
    if isinstance(value, TabularMDP | ExactMDP | MarkovGame) and (table := _table(value)):
        return [f"{name} = {table[0]}", *(f"  {row}" for row in table[1:])]
    try:
        return [f"{name} = {spelt(value)}"]
    except ValueError:  # Python prints no integer of more than 4,300 digits.
        return [f"{name} = a number too long to print"]


def spelt(value: object) -> str:
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if type(value) is list:
        return f"[{', '.join(map(spelt, value))}]"
    if type(value) is dict:
        return "{" + ", ".join(f"{spelt(key)}: {spelt(item)}" for key, item in value.items()) + "}"
    return _fraction(value) if isinstance(value, Fraction) else repr(value)


def _fraction(value: Fraction) -> str:
    """With a power of ten, where that is much shorter."""
    plain = str(value)
    for start, rest in (("", value), ("1 − ", 1 - value), ("1 + ", value - 1)):
        if len(plain) > 12 and rest and (start == "" or rest > 0):
            power = math.floor(math.log10(abs(rest.numerator)) - math.log10(rest.denominator) + 1e-12)
            digits = rest / Fraction(10) ** power
            if (digits * 10**12).denominator == 1:
                factor = f"{Decimal(digits.numerator) / digits.denominator}"
                scientific = (
                    f"{factor}·10^{power}".removeprefix("1·")
                    if abs(power) > 3
                    else f"{Decimal(factor).scaleb(power):f}"
                )
                plain = min(plain, start + scientific, key=len)
    return plain


def _table(mdp: TabularMDP | ExactMDP | MarkovGame) -> list[str] | None:
    """A formula numbers from 1, and Python from 0. The file of the witness has all the digits."""
    game = mdp.rewards.shape[1:] if isinstance(mdp, MarkovGame) else ()
    mdp = mdp.jointly if isinstance(mdp, MarkovGame) else mdp
    exact, states, actions = isinstance(mdp, ExactMDP), mdp.n_states, mdp.n_actions
    stages = (
        (len(mdp.rewards) if mdp.gamma is None else 1)
        if isinstance(mdp, ExactMDP)
        else (mdp.setting.horizon or 1)
        if mdp.staged
        else 1
    )
    if stages * states * actions > MOST_ROWS:
        return None

    def number(x: Any) -> str:
        return (
            spelt(x)
            if exact
            else f"{x:.6g}"
            if float(f"{x:.6g}") not in (0, 1) or x in (0, 1)
            else repr(float(x))
        )

    if isinstance(mdp, ExactMDP):
        about = [f"H = {stages}" if mdp.gamma is None else f"γ = {number(mdp.gamma)}"]
    else:
        about = [
            str(mdp.setting),
            *["Bernoulli rewards"] * mdp.bernoulli,
            *[f"starting in {mdp.start}"] * bool(mdp.start),
        ]
    features = getattr(mdp, "features", None)
    transitions = np.broadcast_to(mdp.transitions, (stages, states, actions, states))
    rewards = np.broadcast_to(mdp.rewards, (stages, states, actions))
    choices = dict(zip(("row", "column"), game, strict=True)) if game else {"action": actions}
    rewards = rewards.reshape(stages, states, *choices.values())
    transitions = transitions.reshape(*rewards.shape, states)
    rows = [
        ["stage"] * (stages > 1)
        + ["state", *choices, "reward", "next state"]
        + ["features"] * (features is not None)
    ]
    for at in np.ndindex(rewards.shape):
        chances = {state + exact: chance for state, chance in enumerate(transitions[at]) if chance}
        where = ", ".join(
            f"{state} ({number(chance)})" if len(chances) > 1 else str(state)
            for state, chance in chances.items()
        )
        rows.append([*(str(each + exact) for each in at[stages == 1 :]), number(rewards[at]), where])
        rows[-1] += [] if features is None else [", ".join(map(number, features[at[1:]]))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    counts = [f"{count} {word}{'s' * (count != 1)}" for word, count in {"state": states, **choices}.items()]
    return [", ".join([*counts, *about]), *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]
