"""Small changes to the choices behind an instance. Each edits a tape in place."""

import math
from random import Random

from ..instances.choices import Address, Tape, clamp, ends


def mutate(parent: Tape, random: Random) -> Tape:
    tape = dict(parent)
    while tape:
        (move,) = random.choices(list(MOVES), list(MOVES.values()))
        move(tape, random.choice(list(tape)), random)
        if random.random() < 0.6:
            break
    return tape


def extrapolate(old: Tape, new: Tape) -> Tape:
    """Go on in the direction that led from `old` to `new`, twice as far."""
    tape = dict(new)
    for address, choice in new.items():
        if choice.kind in (int, float) and address in old and old[address].kind is choice.kind:
            _set(tape, address, choice.value + 2 * (choice.value - old[address].value))
    return tape


def _set(tape: Tape, address: Address, value: float) -> None:
    choice = tape[address]
    if abs(value) < math.inf:
        tape[address] = choice._replace(value=choice.kind(clamp(value, choice.limits)))


def _nudge(tape: Tape, address: Address, random: Random, size: float | None = None) -> None:
    kind, value, limits = tape[address]
    if kind not in (int, float):
        return _redraw(tape, address, random)
    low, high = ends(limits)
    step = random.gauss(0, size or 10 ** random.uniform(-2.5, 0.3))
    if random.random() < 0.6 and high - low < 1e300:
        change = step * (high - low)
    else:  # In proportion to the distance from 0 or an end.
        anchor = min((0, low, high), key=lambda end: abs(value - end) or math.inf)
        change = (value - anchor if 0 < abs(value - anchor) < math.inf else 1) * math.expm1(2 * step)
    _set(tape, address, value + (change if kind is float else round(change) or random.choice([-1, 1])))


def _nudge_many(tape: Tape, address: Address, random: Random) -> None:
    size, share = 10 ** random.uniform(-2.5, -0.3), random.choice([0.3, 1])
    for other, choice in list(tape.items()):
        if choice.kind is float and choice.value not in ends(choice.limits) and random.random() < share:
            _nudge(tape, other, random, size)


def _redraw(tape: Tape, address: Address, random: Random) -> None:
    choice = tape.pop(address)
    if choice.kind is bool:
        tape[address] = choice._replace(value=not choice.value)


def _snap(tape: Tape, address: Address, random: Random) -> None:
    kind, _, limits = tape[address]
    if kind not in (int, float):
        return _redraw(tape, address, random)
    low, high = ends(limits)
    _set(tape, address, random.choice([low, high, 0] if low < 0 < high else [low, high]))


def _peers(tape: Tape, address: Address) -> list[Address]:
    kind, _, limits = tape[address]
    return [other for other, choice in tape.items() if choice.kind is kind and choice.limits == limits]


def _copy(tape: Tape, address: Address, random: Random) -> None:
    tape[address] = tape[random.choice(_peers(tape, address))]


def _polarize(tape: Tape, address: Address, random: Random) -> None:
    """Push all numbers of one range away from its middle, towards a corner."""
    kind, _, limits = tape[address]
    if kind is float and math.isfinite(middle := sum(ends(limits)) / 2):
        factor = random.choice([1.2, 2, 1e9])
        for peer in _peers(tape, address):
            _set(tape, peer, middle + factor * (tape[peer].value - middle))


def _move_together(tape: Tape, address: Address, random: Random) -> None:
    """Change a number and all that equal it, so that a tie stays a tie."""
    twins = [peer for peer in _peers(tape, address) if tape[peer].value == tape[address].value]
    _nudge(tape, address, random)
    tape.update(dict.fromkeys(twins, tape[address]) if address in tape else {})


def _redraw_branch(tape: Tape, address: Address, random: Random) -> None:
    branch = address[: random.randint(len(address) // 2 + 1, len(address))]
    for other in [other for other in tape if other[: len(branch)] == branch]:
        del tape[other]


MOVES = {
    _nudge: 5,
    _nudge_many: 2,
    _snap: 3,
    _redraw: 2,
    _copy: 1,
    _polarize: 0.5,
    _move_together: 1,
    _redraw_branch: 1,
}
