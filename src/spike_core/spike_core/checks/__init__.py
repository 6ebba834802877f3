"""Whether a sensor still reads as it did in training, and if not, why."""
