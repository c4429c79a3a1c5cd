"""Probes of the grammar tasks."""
