"""Probes of the tasks on rules and causes."""
