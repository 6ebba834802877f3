"""A model as C for a microcontroller, its integer twin, and the link back to the host."""
