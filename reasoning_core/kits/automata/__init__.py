"""Finite automata: permutation machines, the automata of patterns, and the check of a run."""
