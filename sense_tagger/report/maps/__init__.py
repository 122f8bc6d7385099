"""A word's lines as points in a plane."""
