"""Models in torch. Nothing that runs on a robot imports them."""
