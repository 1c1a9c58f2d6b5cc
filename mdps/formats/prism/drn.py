"""Storm's direct encoding, .drn: a header of @ sections, and then each state with its actions."""

import re
from dataclasses import dataclass, field

import numpy as np

from ...._base.checks import Floats
from ...._base.errors import InputError
from ...settings import Setting
from ...tabular import TabularMDP
from ..edges import UNDERLYING
from ..limits import require_at_most
from ..text import Lines, count, index, listed, number, probability, quoted
from .choices import Edges, mdp_of, model_type, require_promised

SECTIONS = "type", "value_type", "parameters", "placeholders", "reward_models", "nr_states", "nr_choices"
STATE = re.compile(r"state\s+([^\s\[{]+)\s*(?:\{\s*\d+\s*\}\s*)?(?:\[([^\]]*)\])?(.*)")
LABEL = re.compile(r'"([^"]*)"|(\S+)')


@dataclass
class Header:
    """`counts` has the numbers of states and of choices, each with its line."""

    kind: str = ""
    counts: dict[str, tuple[int, int]] = field(default_factory=dict)
    placeholders: dict[str, str] = field(default_factory=dict)
    reward_models: list[str] = field(default_factory=list)


def read_drn(content: str, setting: Setting) -> TabularMDP:
    with Lines(content, "//") as lines:
        header = _header(lines)
        # Storm writes each name and a blank, so a reward model with no name leaves only the blank.
        parts = _states(lines, header, unnamed_first=bool(re.search(r"@reward_models.*\n ", content)))
    notes = [UNDERLYING] * (header.kind == "pomdp") + _reward_notes(header.reward_models)
    return mdp_of(*parts, setting, notes)


def _states(lines: Lines, header: Header, unnamed_first: bool) -> tuple[Edges, Floats, Floats, list[int]]:
    """The edges, the rewards of the edges and of the states, and the initial states."""
    n_states, models, named = header.counts["states"][0], header.reward_models, header.placeholders
    edges, starts, state_rewards, edge_rewards = Edges(), list[int](), list[float](), list[float]()
    state, choice, paid, n_choices, bare = -1, -1, 0.0, 0, 0  # `bare` is the line of an action with no edge.

    def reward(vector: str | None) -> float:
        if not vector or not vector.strip():
            return 0
        values = [number(named.get(word, word)) for word in map(str.strip, vector.split(","))]
        if not state_rewards and models and len(values) == len(models) + 1:
            models.insert(0 if unnamed_first else len(models), "(unnamed)")
        if not models:
            models.extend(f"rew{place}" for place in range(len(values)))  # As Storm names them.
        if len(values) != len(models):
            raise InputError(f"it has {len(values)} rewards, for {len(models)} reward models")
        return values[0]

    for text in lines:
        if text[0].isdecimal() and state >= 0 and ":" in text:
            successor, _, word = text.partition(":")
            chance = probability(named.get(word := word.strip(), word))
            if choice < 0:  # A Markov chain may leave out its one action.
                choice, n_choices = 0, n_choices + 1
            edges.add(state, choice, index(successor.strip(), n_states), chance, lines.number)
            edge_rewards.append(paid)
            bare = 0
        elif bare:
            break
        elif found := STATE.match(text):
            state, choice, paid = state + 1, -1, 0
            if index(found[1], n_states) != state:
                raise InputError(f"state {state} must come next, not state {found[1]}")
            if found[3].lstrip().startswith(("[", "]", "!")):
                raise InputError(f"{quoted(found[3].strip())} is neither rewards in brackets nor a label")
            state_rewards.append(reward(found[2]))
            if "init" in text and "init" in map("".join, LABEL.findall(found[3])):
                starts.append(state)
        elif text.startswith("action") and state >= 0:
            label, bracket, vector = text.removeprefix("action").partition("[")
            if bracket and not vector.endswith("]"):
                raise InputError("the rewards of an action must end its line, with ]")
            choice, paid, n_choices, bare = choice + 1, reward(vector[:-1]), n_choices + 1, lines.number
            if (label := label.strip()) not in ("", "__NOLABEL__", str(choice)):
                edges.labels[state, choice] = label
        else:
            raise InputError(f"{quoted(text)} is not a state, its action or a transition such as 3 : 0.5")
    if bare:
        raise InputError(f"line {bare}: no transition, such as 3 : 0.5, follows this action")
    for what, (promised, line) in header.counts.items():
        require_promised(what, promised, state + 1 if what == "states" else n_choices, line)
    return edges, np.array(edge_rewards, float), np.array(state_rewards, float), starts


def _reward_notes(models: list[str]) -> list[str]:
    if len(models) > 1:
        return [f"the reward model {quoted(models[0])} was used, and not {listed(models[1:])}"]
    return [] if models else ["it has no reward model, so every reward is 0"]


def _header(lines: Lines) -> Header:
    header, section = Header(), ""
    for text in lines:
        if text == "@model":
            if not header.kind or "states" not in header.counts:
                raise InputError("@type and @nr_states must come before @model")
            return header
        value = text
        if opening := re.match(r"@(\w+)\s*:?\s*(.*)", text):
            section, value = opening.groups()
        if section not in SECTIONS:
            raise InputError(f"{quoted(text)} is no section of a DRN file, such as @type: MDP")
        if value:
            _enter(header, section, value, lines.number)
    raise InputError("the file ends before @model")


def _enter(header: Header, section: str, value: str, line: int) -> None:
    if section == "type":
        header.kind = model_type(value)
    elif section == "parameters" or (section == "value_type" and "parametric" in value.lower()):
        raise InputError("the model is parametric, and only one with numbers is read")
    elif section == "value_type" and "interval" in value.lower():
        raise InputError("the model is an interval model, and only one with numbers is read")
    elif section == "placeholders":
        name, _, word = value.partition(":")
        header.placeholders[name.strip()] = word.strip()
    elif section == "reward_models":
        header.reward_models += value.split()
    elif section.startswith("nr_"):
        what = section.removeprefix("nr_")
        require_at_most(size := count(value), "states" if what == "states" else "state-action pairs")
        if what in header.counts or (what == "states" and not size):
            raise InputError(f"@{section} must have one number, which is at least 1")
        header.counts[what] = size, line
