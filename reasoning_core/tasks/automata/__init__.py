"""Patterns compared, machines run and brackets matched."""
