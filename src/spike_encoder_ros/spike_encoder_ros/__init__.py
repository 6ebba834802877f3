"""The encoder, bridge and replay executables."""

from spike_node_base.spinning import run


def encoder() -> int:
    return run("spike_encoder_ros.encoder", "EncoderNode")


def bridge() -> int:
    return run("spike_encoder_ros.bridge", "BridgeNode")


def replay() -> int:
    return run("spike_encoder_ros.replay", "ReplayNode")
