"""Sensor data on disk and in messages."""
