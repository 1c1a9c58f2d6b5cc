"""From what a user names to claims, papers, agents and MDPs. The command line and pytest share it."""
