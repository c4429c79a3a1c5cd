"""Verify a model's reasoning step by step, search with those verdicts, and export what survives."""
