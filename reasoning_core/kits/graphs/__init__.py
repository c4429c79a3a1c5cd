"""Small labelled graphs: how to draw, solve and show one, and how steps and answers name its nodes."""
