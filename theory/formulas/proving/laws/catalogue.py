"""The laws, in the order in which they are asked: those whose lemmas cost z3 least come first."""

from collections.abc import Callable, Iterator

from ..facts import Lemma, Scene
from . import bellman, closed_forms, convexity, exponentials, instances, powers, ranges, summing, theorems

Law = Callable[[Scene], Iterator[Lemma]]

EXACT: tuple[Law, ...] = (
    instances.instances,
    instances.congruence,
    ranges.neighbours,
    bellman.equations,
    theorems.counting,
    summing.known_sums,
    summing.means_of_values,
    instances.maximisers,
)
OF_SUMS: tuple[Law, ...] = (
    closed_forms.closed_forms,
    bellman.occupancies,
    theorems.divergences,
    theorems.hoelder,
    convexity.cauchy_schwarz,
    convexity.root_mean_square,
    convexity.jensen,
    closed_forms.integrals,
    theorems.hoeffding,
    ranges.parts,
    summing.comparisons,
    ranges.exchanges,
    summing.new_sums,
)
OF_FUNCTIONS: tuple[Law, ...] = (
    powers.young,
    powers.powers,
    powers.waves,
    powers.bernoulli,
    exponentials.products,
    exponentials.monotonicity,
    exponentials.tangents_at_zero,
    exponentials.multiples,
    exponentials.tangents,
    exponentials.series,
    exponentials.means,
    exponentials.expansions,
)
