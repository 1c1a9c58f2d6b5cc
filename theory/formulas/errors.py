"""A formula that cannot be read: what is wrong, and a caret under the place."""

from typing import NamedTuple

from ..._base.errors import InputError

CONTEXT = 60  # Characters on each side of the place.


class Place(NamedTuple):
    text: str
    start: int
    end: int

    def to(self, last: "Place") -> "Place":
        return Place(self.text, self.start, max(last.end, self.end))

    @property
    def words(self) -> str:
        return " ".join(self.text[self.start : self.end].split())


class FormulaError(InputError):
    def __init__(self, cause: str, place: Place):
        super().__init__(cause, place)
        self.cause, self.place = cause, place

    def __str__(self) -> str:
        text, start, end = self.place
        end = min(end, start + 2 * CONTEXT)
        first, last = max(start - CONTEXT, 0), end + CONTEXT
        line = "".join(each if each.isprintable() else " " for each in text[first:last])
        before, after = "…" * (first > 0), "…" * (last < len(text))
        caret = " " * (len(before) + start - first) + "^" * max(end - start, 1)
        return f"{self.cause}\n  {before}{line}{after}\n  {caret}"


class Ambiguous(FormulaError):
    """Each reading is what to write in that place. A paper means the same in all places of one kind."""

    def __init__(self, place: Place, *readings: str, kind: str = ""):
        super().__init__(f"this is ambiguous: write {' or '.join(readings)}", place)
        self.args, self.readings = (place, *readings), readings
        self.kind = kind
