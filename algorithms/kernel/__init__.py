"""Agents that generalize over states and actions with a kernel."""
