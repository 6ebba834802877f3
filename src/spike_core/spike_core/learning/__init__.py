"""Training, and teaching one lesson at a time."""
