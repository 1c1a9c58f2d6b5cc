"""A .tra file together with the files beside it that hold its rewards and its initial state."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from ...._base.checks import Floats
from ...._base.errors import InputError
from ...settings import Setting
from ...tabular import TabularMDP
from ..edges import UNDERLYING
from ..text import Lines, count, in_source, index, listed, number, quoted, read_text
from .choices import mdp_of, require_promised, shape_of
from .tra import Transitions, read_edges, read_transitions

STATE_REWARDS = ".srew", ".rews", ".state.rew"
EDGE_REWARDS = ".trew", ".rewt", ".trans.rew", ".tra.rew"
ONE_A_MODEL = ".tra", ".sta", ".lab"
# PRISM numbers its reward models from 1, as in robot2.srew, and Storm names them, as in die.flips.trans.rew.
AFTER_THE_STEM = re.compile(r"([1-9][0-9]*)?\.")


def read_explicit(content: str, path: Path, setting: Setting) -> TabularMDP:
    model = read_transitions(content)
    beside = _files_of(path)
    of_states, of_edges, notes = _reward_files(beside)

    def read(file: Path | None, parse: Callable[[Lines, Transitions], Any], default: Any) -> Any:
        if file is None:
            return default
        with in_source(file.name), Lines(read_text(file), "#") as lines:
            return parse(lines, model)

    state_rewards = read(of_states, _state_rewards, np.zeros(model.n_states))
    edge_rewards = read(of_edges, _edge_rewards, np.zeros(len(model.edges.values)))
    starts = model.starts or read(beside.get(".lab"), _initial_states, [])
    notes = [UNDERLYING] * (model.kind == "pomdp") + notes
    return mdp_of(model.edges, edge_rewards, state_rewards, starts, setting, notes)


def _files_of(path: Path) -> dict[str, Path]:
    """The model's files, by what follows its stem. Each file belongs to the longest stem that fits it."""
    stem = normalize("NFC", path.stem)
    named = {normalize("NFC", file.name): file for file in sorted(path.parent.iterdir()) if file.is_file()}
    stems = {Path(name).stem for name, file in named.items() if file.suffix.lower() in ONE_A_MODEL}
    longer = [other for other in stems if other.startswith(stem) and other != stem]

    def fits(name: str, stem: str) -> bool:
        return name.startswith(stem) and bool(AFTER_THE_STEM.match(name, len(stem)))

    return {
        name.removeprefix(stem).lower(): file
        for name, file in named.items()
        if fits(name, stem) and not any(fits(name, other) for other in longer)
    }


def _reward_files(beside: dict[str, Path]) -> tuple[Path | None, Path | None, list[str]]:
    """Those of the first reward model: the one with no name, else by number, else by name."""
    ends = STATE_REWARDS + EDGE_REWARDS
    models = {rest.removesuffix(end) for rest in beside for end in ends if rest.endswith(end)}
    first = min(models, key=lambda name: ("." in name, 0 if "." in name else len(name), name), default="")
    of_states, of_edges = (
        next((beside[first + end] for end in ends if first + end in beside), None)
        for ends in (STATE_REWARDS, EDGE_REWARDS)
    )
    used = [file.name for file in (of_states, of_edges) if file]
    unused = [file.name for rest, file in beside.items() if re.search(r"\.[st]?rew[st]?\b", rest)]
    unused = [name for name in unused if name not in used]
    note = f"the rewards are those of {listed(used)}"
    if not used:
        note = "no .srew, .trew, .state.rew or .trans.rew file has its stem, so every reward is 0"
    note += f": {listed(unused)} went unread" if unused else ""
    return of_states, of_edges, [note] if first or unused or not used else []


def _promise(lines: Lines, sizes: list[int]) -> tuple[int, int]:
    """The number of rewards that PRISM's header gives after the model's sizes, and its line."""
    *found, last = (text := next(iter(lines), "")).split() or [""]
    if found != list(map(str, sizes)):
        wanted = f"{' '.join(map(str, sizes))} and the number of rewards"
        raise InputError(f"to fit the .tra file it must open with {wanted}, not with {quoted(text)}")
    return count(last), lines.number


def _state_rewards(lines: Lines, model: Transitions) -> Floats:
    rewards: dict[int, float] = {}
    promise = _promise(lines, model.counts[:1]) if model.counts else None
    for text in lines:
        if len(words := text.split()) != 2:
            raise InputError(f"{quoted(text)} is not of the form: state reward")
        if (state := index(words[0], model.n_states)) in rewards:
            raise InputError(f"state {state} already has a reward")
        rewards[state] = number(words[1])
    if promise:
        require_promised("rewards", promise[0], len(rewards), promise[1])
    table = np.zeros(model.n_states)
    table[list(rewards)] = list(rewards.values())
    return table


def _edge_rewards(lines: Lines, model: Transitions) -> Floats:
    """One for each edge of the model."""
    promise = _promise(lines, model.counts[: 1 if model.kind == "dtmc" else 2]) if model.counts else None
    paid, _ = read_edges(lines, model.kind, model.n_states, rewards=True)
    if promise:
        require_promised("rewards", promise[0], len(paid.values), promise[1])
    n_states, n_choices = shape_of(model.edges, model.n_states)
    shape = n_states, n_choices + 1, n_states  # The last choice stands for all that no state has.
    keys, wanted = (np.ravel_multi_index(tuple(e.columns[:3]), shape, "clip") for e in (model.edges, paid))
    distinct, places = np.unique(np.append(keys, wanted), return_inverse=True)
    own, given = places[: len(keys)], places[len(keys) :]
    rewards = np.zeros(len(distinct))
    rewards[given] = paid.values
    faults = {
        "which the .tra file does not have": np.bincount(own, minlength=len(distinct))[given] == 0,
        "which has another one below": rewards[given] != np.asarray(paid.values),
    }
    for cause, wrong in faults.items():
        if wrong.any():
            state, choice, successor, line = paid.columns[:, wrong.argmax()]
            by = "" if model.kind == "dtmc" else f" by choice {choice}"
            raise InputError(
                f"line {line}: this is a reward for the transition from {state} to {successor}{by}, {cause}"
            )
    return np.asarray(rewards[own])


def _initial_states(lines: Lines, model: Transitions) -> list[int]:
    """PRISM declares 0="init" and then writes `5: 0`. Storm writes `5 init`."""
    starts, mark = [], "init"
    for text in lines:
        state, *labels = text.replace(":", " ").split() or [""]
        if declared := re.search(r'(?<!\d)(\d+)="init"', text):
            mark = declared[1]
        elif state.isdecimal() and mark in labels:
            starts.append(index(state, model.n_states))
    return starts
