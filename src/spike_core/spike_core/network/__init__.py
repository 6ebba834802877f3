"""Spikes to class scores, and scores to labels."""
