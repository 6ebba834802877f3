"""The one owner of a model that is in use. Start at `session.py`."""
