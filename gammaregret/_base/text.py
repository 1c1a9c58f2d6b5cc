"""A user's text, made safe for a terminal, a page or a spreadsheet."""

import re

# With these, text could move the cursor, clear the screen, or show its letters in another order.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Each control character but the tab and the line feed is spelt as Python spells it."""
    return CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)
