"""What a training set says about the model that it gives: its likely score, and what would help."""
