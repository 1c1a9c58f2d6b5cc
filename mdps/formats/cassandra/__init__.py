"""Cassandra's .mdp and .pomdp, the files of pomdp-solve."""
