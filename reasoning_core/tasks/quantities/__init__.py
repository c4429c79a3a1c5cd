"""Quantities: dates, whole numbers, counts and chances."""
