"""Optimal values and actions, under the ids of the MDP's source."""

import math
import warnings
from itertools import islice

from rich.console import Console

from .._base.errors import InputError
from .._base.files import Json
from ..mdps import TabularMDP, solve
from ..reports.tables import plain_table

SHOWN = 1000  # States. The JSON has them all.


def solution_of(mdp: TabularMDP) -> Json:
    with warnings.catch_warnings(record=True, action="always") as shortfalls:
        solution = solve(mdp)
    if math.isinf(solution.error_bound):
        raise InputError(f"gamma = {mdp.gamma!r} is too close to 1 for any error to be certified")
    ids = list(map(str, mdp.state_ids))
    actions = [mdp.action_id(state, action) for state, action in enumerate(solution.policy.tolist())]
    return {
        "format": 1,
        "gamma": mdp.gamma,
        "error_bound": solution.error_bound,
        "notes": [*mdp.notes, *(str(shortfall.message) for shortfall in shortfalls or [])],
        "values": dict(zip(ids, (solution.values + 0.0).tolist(), strict=True)),
        "policy": dict(zip(ids, actions, strict=True)),
    }


def print_solution(console: Console, document: Json) -> None:
    table = plain_table("state", "action", "value", left=2)
    for state, value in islice(document["values"].items(), SHOWN):
        action = document["policy"][state]
        table.add_row(state, "(none)" if action is None else str(action), f"{value:.12g}")
    console.print(table)
    if (more := len(document["values"]) - SHOWN) > 0:
        console.print(f"… and {more:,} more states, which --json writes.")
    console.print(f"\nEvery value is within {document['error_bound']:.2g} of V*, at γ = {document['gamma']}.")
    for note in document["notes"]:
        console.print(note)
