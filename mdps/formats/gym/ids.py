"""A Gymnasium id with its options, as in `module:Lake-v0:size=4,pay=(10,-1)`."""

import re
import sys
from typing import Any

from ...._base.errors import InputError
from ...._base.specs import options_in, value_of

ID = re.compile(r"([\w.]+:(?=[\w./-]+\s*(:|$)))?[^:]*")


def id_and_options(spec: str) -> tuple[str, dict[str, Any]]:
    name = found[0] if (found := ID.match(spec := spec.strip())) else ""
    return name.strip(), {key: _option(key, text) for key, text in options_in(spec[len(name) + 1 :]).items()}


def registered_limit(env: Any) -> int | None:
    """The time limit that comes with the environment's id."""
    spec = getattr(env.unwrapped, "spec", None)
    registered = spec and getattr(sys.modules.get("gymnasium"), "registry", {}).get(spec.id)
    return getattr(registered, "max_episode_steps", None)


def _option(key: str, text: str) -> Any:
    value = value_of(key, text)
    if not text or (key.startswith("is_") and not isinstance(value, bool)):  # Any text would count as true.
        raise InputError(f"{key} needs a value such as true or false, not {text!r}")
    return value.split("/") if key == "desc" and isinstance(value, str) else value
