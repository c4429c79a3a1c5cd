"""Cheap solvers for the state tasks."""
