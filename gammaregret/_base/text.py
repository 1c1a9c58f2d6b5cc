"""A user's text, made safe for a terminal, a page or a spreadsheet."""

import re
from pathlib import Path

# With these, text could move the cursor, clear the screen, or show its letters in another order.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Each control character but the tab and the line feed is spelt as Python spells it."""
    return CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def without_folders(text: str) -> str:
    """An error may name a file, and a report's reader has no use for the folders of the writer's machine."""

    def shorten(match: re.Match[str]) -> str:
        path = Path(match[0])
        return f"…/{path.name}" if Path(*path.parts[:2]).is_dir() else match[0]

    relative = text.replace(f"{Path.cwd()}/", "") if Path.cwd().name else text
    return re.sub(r"(?<![\w.)<])(?:/[\w.@+~-]{1,255}){2,}", shorten, relative)
