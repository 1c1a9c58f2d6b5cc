"""The .tra file of PRISM, which opens with counts, and that of Storm, which opens with the model's type."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...._base.errors import InputError
from ..limits import LIMITS, require_at_most
from ..text import BadWord, Lines, count, index, number, probability, quoted
from .choices import Edges, model_type, require_promised, shape_of

KINDS = {2: "dtmc", 3: "mdp", 4: "pomdp"}  # By the number of PRISM's counts.


@dataclass(frozen=True)
class Transitions:
    """`counts` are those of PRISM's header. Storm has none."""

    kind: str
    counts: list[int]
    n_states: int
    edges: Edges
    starts: list[int]


def read_transitions(content: str) -> Transitions:
    _check_title(content)
    with Lines(content, "#") as lines:
        kind, counts = _header(next(iter(lines), "").split())
        top = lines.number
        edges, starts = read_edges(lines, kind, counts[0] if counts else None, rewards=False)
    states, choices, successors, _ = edges.columns
    if not counts and not len(states):
        raise InputError(f"line {top}: no transitions follow")
    n_states = counts[0] if counts else int(max(states.max(), successors.max())) + 1
    if counts:
        require_promised("transitions", counts[1 if kind == "dtmc" else 2], len(states), top)
    if counts and kind != "dtmc":
        pairs = np.bincount(states * shape_of(edges, n_states)[1] + choices)
        require_promised("choices", counts[1], int(np.count_nonzero(pairs)), top)
    return Transitions(kind, counts, n_states, edges, starts)


def read_edges(lines: Lines, kind: str, n_states: int | None, rewards: bool) -> tuple[Edges, list[int]]:
    """The lines below a header, and the initial states among them. Rewards are listed as transitions are."""
    edges, starts, rows = Edges(), list[int](), Counter[int]()
    chain = kind == "dtmc"
    width = 3 if chain else 5 if kind == "pomdp" and not rewards else 4
    form = f"state {'' if chain else 'choice '}next-state {'reward' if rewards else 'probability'}"
    value_of = number if rewards else _chance if chain else probability

    def state_of(word: str) -> int:
        if n_states:
            return index(word, n_states)
        if (state := count(word)) >= LIMITS["states"]:
            require_at_most(state + 1, "states")
        return state

    for text in lines:
        words = text.split()
        if rewards and text.lower() == kind:  # Storm's first line, which its rewards may repeat.
            continue
        if words[0] == "-" and not rewards:  # PRISM's line for an initial state: - - 0 - 0
            starts.append(state_of(next((word for word in words if word != "-"), "-")))
            continue
        state = state_of(words[0])
        if len(words) > 1 and ":" in words[1]:
            if rewards and not chain:
                raise InputError("rewards in row form do not show their choice: export one to a line")
            choice, label = 0 if chain else rows[state], "" if ":" in words[-1] else words.pop()
            rows[state] += 1
            for word in words[1:]:
                value, _, successor = word.partition(":")
                edges.add(state, choice, state_of(successor), value_of(value), lines.number)
        elif len(words) == 1 and chain and n_states:  # The row of a deadlock.
            continue
        elif width <= len(words) <= width + 1:
            choice, label = 0 if chain else count(words[1]), "".join(words[width:])
            edges.add(state, choice, state_of(words[2 - chain]), value_of(words[3 - chain]), lines.number)
        else:
            raise InputError(f"{quoted(text)} is not of the form: {form}{' observation' * (width == 5)}")
        if label and label[0] in "0123456789.+-":
            raise BadWord(label, f"is one number too many for the form: {form}")
        if label and not chain and edges.labels.setdefault((state, choice), label) != label:
            raise BadWord(label, f"is a second label for choice {choice} of state {state}")
    return edges, starts


def _chance(word: str) -> float:
    """Older files do not say whether a chain is in discrete time."""
    if number(word) > 1.001:
        raise BadWord(word, "is not a probability, and the rates of a CTMC are not read")
    return probability(word)


def _check_title(content: str) -> None:
    """PRISM says in a comment what the file holds."""
    with Lines(content[:1000], comment="//") as lines:
        for text in lines:
            if title := re.match(r"#\s*Transitions \((\w+)\)", text):
                model_type(title[1])
            elif re.fullmatch(r"#\s*(State|Transition) rewards", text):
                raise InputError("the file holds rewards, not transitions")


def _header(words: list[str]) -> tuple[str, list[int]]:
    if len(words) == 1 and words[0].isalpha():
        return model_type(words[0]), []
    if words and re.fullmatch(r"\d+:\d+", words[0]):  # PRISM-games gives the number of players.
        model_type("smg")
    if len(words) not in KINDS or not all(map(str.isdecimal, words)) or not count(words[0]):
        raise InputError(
            "a .tra file must open with Storm's mdp or dtmc, "
            "or with PRISM's counts of states, choices and transitions"
        )
    counts = list(map(count, words))
    require_at_most(counts[0], "states")
    require_at_most(max(counts[1:3]), "edges")
    return KINDS[len(counts)], counts
