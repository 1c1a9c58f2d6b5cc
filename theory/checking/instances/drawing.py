"""Choices for a new instance. Bounds break at corners, so many are ends, round numbers and repeats."""

import math
import sys
from random import Random

from .choices import Address, Limits, Tape, Value, clamp, ends, permitted

WIDE = 1e3  # Where a range has no end, most draws stay within this of the other end, or of 0.
VAST = 1e15  # In a range wider than this, the others spread over all its powers of ten.


class Drawer:
    """Follows `tape` where it fits, and elsewhere draws in a style of its own."""

    def __init__(self, random: Random, tape: Tape):
        self._random, self._tape = random, tape
        self._ends = random.choice([0.02, 0.1, 0.3, 0.6])
        self._repeats = random.choice([0, 0, 0.2, 0.6])
        self._round = random.choice([0, 0, 0.3, 1])
        self._small = random.choice([0, 0.5])
        self._drawn: list[float] = []

    def __call__(self, address: Address, kind: type, limits: Limits) -> Value:
        if (choice := self._tape.get(address)) and choice.kind is kind:
            if permitted(choice.value, limits):
                return choice.value
            if kind in (int, float) and permitted(value := clamp(choice.value, limits), limits):
                return value
        if kind is bool:
            return self._random.random() < limits["p"]
        if kind in (str, bytes):
            return self._text(kind, limits)
        value = clamp(self._integer(limits) if kind is int else self._float(limits), limits)
        return value if permitted(value, limits) else max(ends(limits), key=abs)

    def _integer(self, limits: Limits) -> int:
        random, (low, high) = self._random, ends(limits)
        if high - low < math.inf and random.random() >= self._small:
            at_an_end = high - low > 8 and random.random() < self._ends
            return int(random.choice([low, high]) if at_an_end else random.randint(int(low), int(high)))
        centre = clamp(limits["shrink_towards"], limits)
        side = random.choice([end for end in (low, high) if end != centre] or [centre])
        reach = min(abs(side - centre), random.choice([WIDE, WIDE, 2**64]))
        return int(centre + int(math.copysign((reach + 2) ** random.random() - 1, side - centre)))

    def _float(self, limits: Limits) -> float:
        random, (low, high) = self._random, ends(limits)
        if limits["allow_nan"] and random.random() < 0.01:
            return math.nan
        if random.random() < self._ends:
            end = float(random.choice([low, high, 0.0] if low < 0 < high else [low, high]))
            return (
                math.copysign(sys.float_info.max, end) if math.isinf(end) and random.random() < 0.5 else end
            )
        repeatable = [value for value in self._drawn[-20:] if low <= value <= high]
        if repeatable and random.random() < self._repeats:
            return random.choice(repeatable)
        if high - low > VAST and random.random() < self._ends + 0.1:
            self._drawn.append(_of_any_size(random, low, high))
            return self._drawn[-1]
        if high - low > 1e300:
            centre = clamp(0.0, limits)
            low, high = max(low, centre - WIDE), min(high, centre + WIDE)
        if random.random() < (0.6 if high - low > 50 else 0.2):  # Near an end or 0, on a log scale.
            anchor = random.choice([low, high, clamp(0.0, limits)])
            decades = math.log10(high / low) if 0 < 1e3 * low < high else 3 + math.log10(1 + high - low)
            decades = -math.log10(1 - high) if 0 < 1e3 * (1 - high) < 1 - low and anchor == high else decades
            value = anchor + (random.uniform(low, high) - anchor) * 10 ** random.uniform(-min(decades, 15), 0)
        else:
            value = random.uniform(low, high)
        if random.random() < self._round:
            value = float(f"{value:.0e}")
        self._drawn.append(value)
        return value

    def _text(self, kind: type, limits: Limits) -> str | bytes:
        size = min(limits["min_size"] + int(self._random.expovariate(0.25)), limits["max_size"])
        if kind is bytes:
            return self._random.randbytes(size)
        letters = limits["intervals"]
        first = min(len(letters), self._random.choice([128, len(letters)]))  # ASCII, where that is allowed.
        return "".join(chr(letters[self._random.randrange(first)]) for _ in range(size if first else 0))


def _of_any_size(random: Random, low: float, high: float) -> float:
    end = random.choice(
        [end for end in (low, high) if end != clamp(0.0, {"min_value": low, "max_value": high})]
    )
    least, most = max(low, -high, 1e-307), min(abs(end), 1e308)
    if random.random() < 0.5:  # Where whole numbers run out, and the small is lost beside the large.
        least, most = min(max(least, 1), most), max(min(most, 1e30), least)
    return math.copysign(10 ** random.uniform(math.log10(least), math.log10(most)), end)
