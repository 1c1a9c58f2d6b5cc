"""The options that commands share, and the limits of their numbers."""

import os
import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Option

from .._base import limits
from .._base.errors import InputError

NAME_A_SETTING = "give one of --gamma G, --horizon H and --average"


def whole(least: int, most: int) -> Callable[[str], int]:
    """It takes 1e6 too, and reads it exactly."""

    def parse(text: str) -> int:
        if re.fullmatch(r"\+?\d[\d_]*(\.\d*)?([eE]\+?\d{1,4})?", text := str(text).strip()):
            number = Decimal(text.replace("_", ""))
            if least <= number <= most and number == int(number):
                return int(number)
        limit = f"{most:,}" if most < 10**9 else f"{most:.0e}".replace("+", "")
        raise BadParameter(f"it must be a whole number from {least} to the limit of {limit}, not {text!r}")

    return parse


def _seconds(timeout: float) -> float:
    if not timeout > 0:
        raise InputError(f"--timeout must be a number of seconds above 0, not {timeout:g}")
    return timeout


def _share(tolerance: float) -> float:
    """With a wider one, hardly any value would count as wrong."""
    if not 0 <= tolerance < 1:
        raise InputError(f"--tolerance must be at least 0 and below 1, not {tolerance:g}")
    return tolerance


Json = Annotated[
    Path | None, Option("--json", metavar="F", help="Write JSON here, or to standard output for -.")
]
Workers = Annotated[
    int | None,
    Option(
        parser=whole(1, limits.WORKERS),
        metavar="N",
        help="Processes. Unless given, one for each core, if they pay.",
    ),
]
Html = Annotated[Path | None, Option(metavar="F", help="Write a report here, as one file.")]
Effort = Annotated[
    Literal["quick", "standard", "deep"], Option(help="A tenth of the standard budgets, or ten times them.")
]
Seed = Annotated[int, Option(parser=whole(0, limits.SEED), metavar="N")]
Seeds = Annotated[int, Option(parser=whole(1, limits.RUNS), metavar="N", help="How many runs of each.")]
Steps = Annotated[int, Option(parser=whole(1, limits.STEPS), metavar="T", help="Such as 50000 or 1e6.")]
Like = Annotated[str | None, Option(metavar="NAME", help="The agent that it should be, such as double-q.")]
Timeout = Annotated[
    float, Option(callback=_seconds, metavar="SECONDS", help="The longest that one call of a claim may take.")
]
Tolerance = Annotated[float, Option(callback=_share, metavar="X", help="Of values, relative to their size.")]
Source = Annotated[
    str,
    Argument(
        help="A .csv, .npz, .mdp, .pomdp, .tra or .drn file, gym:FrozenLake-v1, "
        "or a family such as chain:states=6."
    ),
]
Gamma = Annotated[
    float | None, Option(metavar="G", help="The discount, in [0, 1). A .mdp or .pomdp file has its own.")
]
Horizon = Annotated[int | None, Option(metavar="H", help="In place of --gamma: episodes of so many steps.")]
Average = Annotated[bool, Option("--average", help="In place of --gamma: average reward, as for bandits.")]
Outcome = Annotated[str | None, Option(metavar="N", help="Which idoutcome to read, of a file with several.")]


def setting_from(gamma: float | None, horizon: int | None, average: bool) -> Any:
    """None if no option names one."""
    from ..mdps import AverageReward, Discounted, Episodic

    flags = {"--gamma": gamma is not None, "--horizon": horizon is not None, "--average": average}
    if len(given := [flag for flag in flags if flags[flag]]) > 1:
        raise InputError(f"{' and '.join(given)} name different settings: {NAME_A_SETTING}")
    if gamma is not None:
        return Discounted(gamma)
    return Episodic(horizon) if horizon is not None else AverageReward() if average else None


def mdp_words(
    source: str | None, gamma: float | None, horizon: int | None, average: bool, outcome: str | None
) -> list[str]:
    """What follows --mdp in a report's command. A file is named from the current folder."""
    given = {"--gamma": gamma, "--horizon": horizon, "--outcome": outcome}
    words = [str(word) for pair in given.items() if pair[1] is not None for word in pair] + [
        "--average"
    ] * average
    if source is None and words:
        raise InputError("--gamma, --horizon, --average and --outcome are options of --mdp")
    if source and os.path.isabs(source):
        source = Path(os.path.relpath(source)).as_posix()
    return [source, *words] if source else []


def mdp_from(source: str, setting: Any, outcome: str | None) -> Any:
    from ..collection.inputs import load
    from ..mdps.formats.reading import NoSetting

    try:
        return load(source, setting, outcome)
    except NoSetting as error:
        why = ", as the file's discount of 1 cannot be used" * ("discount is 1" in str(error))
        raise InputError(f"the setting is missing{why}: {NAME_A_SETTING}") from None
