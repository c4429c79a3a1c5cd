"""Lists of numbers, number words, dates and strings."""
