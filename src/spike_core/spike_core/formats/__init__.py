"""Models and encoders as files."""
