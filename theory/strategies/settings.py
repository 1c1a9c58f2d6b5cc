"""Settings to draw MDPs in."""

from collections.abc import Sequence

from hypothesis import strategies as st

from ..._base.errors import InputError
from ...mdps.settings import AverageReward, Discounted, Episodic, Setting
from .scalars import discounts, integers

Settings = Setting | type[Setting] | st.SearchStrategy[Setting] | Sequence[Setting | type[Setting]]

OF_A_KIND: dict[type[Setting], st.SearchStrategy[Setting]] = {
    Discounted: discounts().map(Discounted),
    Episodic: integers(1, 4).map(Episodic),
    AverageReward: st.just(AverageReward()),
}


def drawn_settings(settings: Settings) -> st.SearchStrategy[Setting]:
    """From a strategy, a setting, a kind such as `Episodic`, or a list of the last two."""
    if isinstance(settings, st.SearchStrategy):
        return settings
    if isinstance(settings, Setting):
        return st.just(settings)
    if isinstance(settings, type) and settings in OF_A_KIND:
        return OF_A_KIND[settings]
    if isinstance(settings, list | tuple) and settings:
        return st.one_of([drawn_settings(each) for each in settings])
    raise InputError(f"give a setting such as Episodic(5), or a list or a strategy of them, not {settings!r}")
