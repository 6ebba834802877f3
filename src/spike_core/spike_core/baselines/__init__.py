"""Models to compare with, most in torch. Nothing that runs on a robot imports them."""
