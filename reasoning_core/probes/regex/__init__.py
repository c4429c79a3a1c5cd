"""Probes of the regular expression tasks."""
