"""Make two claims of one function: the lemma, and the lemma with its slip."""

from functools import wraps

from gammaregret import claim

LEMMAS = {}  # name → (true claim, wrong claim)
COUNTEREXAMPLES = {}  # name → an instance that breaks the wrong claim. No claim is told of it.


def pair(over, counterexample):
    def register(function):
        @wraps(function)
        def slipped(*args, **kwargs):
            return function(*args, **kwargs, wrong=True)

        name = function.__name__
        LEMMAS[name] = claim(f"true/{name}", over=over)(function), claim(f"wrong/{name}", over=over)(slipped)
        COUNTEREXAMPLES[name] = counterexample
        return function

    return register
