"""Experiments and speed comparisons. Each module is a make target."""
