"""Gymnasium environments that publish their table `P`, as the toy-text ones do."""

import sys
import warnings
from contextlib import closing
from functools import partial
from typing import Any

from ..._base.errors import InputError
from ..environment import _open
from ..settings import Setting
from ..tabular import TabularMDP


def read_toy_text(spec: str, setting: Setting) -> TabularMDP:
    """From an id and its options, as in `FrozenLake-v1:map_name=8x8,is_slippery=false`."""
    from .gym_ids import id_and_options

    name, options = id_and_options(spec)
    with closing(_open(partial(_make, name, options))) as env:
        return read_environment(env, setting, limit_typed="max_episode_steps" in options)


def read_environment(env: Any, setting: Setting, limit_typed: bool = False) -> TabularMDP:
    from .gym_mdp import mdp_of  # Most programs never need the modules behind it.

    return mdp_of(env, setting, None if limit_typed else _registered_limit(env))


def _registered_limit(env: Any) -> int | None:
    spec = getattr(env.unwrapped, "spec", None)
    registered = spec and getattr(sys.modules.get("gymnasium"), "registry", {}).get(spec.id)
    return getattr(registered, "max_episode_steps", None)


def _make(name: str, options: dict[str, Any]) -> Any:
    import gymnasium

    try:
        with warnings.catch_warnings(action="ignore"):  # That a version is old, or that it cannot be drawn.
            return gymnasium.make(name, disable_env_checker=True, **options)
    except Exception as error:  # An environment may raise anything at an option that it dislikes.
        raise InputError(f"Gymnasium cannot make it: {type(error).__name__}: {error}") from None
