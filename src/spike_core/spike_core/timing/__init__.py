"""When each sample was taken, whatever a driver did with its stamps. Start at `clock.py`."""
