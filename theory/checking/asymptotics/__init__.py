"""The search for a claim that hides a constant, and whether that constant grows."""
