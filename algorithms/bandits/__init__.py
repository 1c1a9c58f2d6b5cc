"""Agents for bandits, which are average-reward MDPs with one state."""
