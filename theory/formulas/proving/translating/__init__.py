"""From the trees of a formula to terms, facts, and the conditions under which its sides are defined."""
