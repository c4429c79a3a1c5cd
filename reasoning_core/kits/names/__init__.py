"""Names, words and English inflection. Rows draw from the lists by position, so changing one changes rows."""
