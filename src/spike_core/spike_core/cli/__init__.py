"""The spike command."""
