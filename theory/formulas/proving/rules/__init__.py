"""Ways to turn a goal into simpler goals. Each is a function that yields `Step`s."""
