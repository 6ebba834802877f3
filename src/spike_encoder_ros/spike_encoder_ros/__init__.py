"""The encoder and replay executables."""

from spike_node_base.spinning import run


def encoder() -> int:
    return run("spike_encoder_ros.encoder", "EncoderNode")


def replay() -> int:
    return run("spike_encoder_ros.replay", "ReplayNode")
