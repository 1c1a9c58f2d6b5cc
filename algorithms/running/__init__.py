"""The protocol of an agent, the loop that runs one, and what compiled learners share."""
