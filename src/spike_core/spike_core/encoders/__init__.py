"""Ticks to spikes."""
