"""Format 2: an encoder. The quoted names are the format; changing one needs a new version."""

import numpy as np

from spike_core.base.settings import EncoderSettings, HardwareSettings
from spike_core.encoders.codes import Code
from spike_core.encoders.encoder import Encoder
from spike_core.encoders.frontend import Frontend
from spike_core.encoders.integer import IntegerEncoder
from spike_core.encoders.population import Population
from spike_core.encoders.reservoir import Reservoir
from spike_core.encoders.resonator import Resonators
from spike_core.formats.archive import Tree, count, flag, names
from spike_core.formats.integer_schema import read_integer, write_integer
from spike_core.formats.layer_schema import read_layers, read_moments, write_layers, write_moments
from spike_core.formats.profile_schema import read_profile, write_profile
from spike_core.formats.settings_schema import read_settings, write_settings


def write_frontend(frontend: Frontend) -> Tree:
    mean, scale = frontend.norm
    return {
        "settings": write_settings(frontend.settings),
        "hardware": write_settings(frontend.hardware),
        "channels": frontend.channels,
        "channel_mean": mean,
        "channel_scale": scale,
        "window_ticks": frontend.window,
        "origin": frontend.origin,
        "revision": frontend.revision,
        "ros_units": frontend.ros_units,
        "profile": write_profile(frontend.profile),
        "neurons": _write_neurons(frontend.encoder),
    }


def read_frontend(tree: Tree) -> Frontend:
    return Frontend(
        settings=read_settings({"mounting": "fixed"} | tree["settings"], EncoderSettings),
        hardware=read_settings(tree["hardware"], HardwareSettings),
        channels=names(tree["channels"]),
        window=count(tree["window_ticks"]),
        norm=np.stack([tree["channel_mean"], tree["channel_scale"]]),
        encoder=_read_neurons(tree["neurons"]),
        origin=count(tree["origin"]),
        revision=count(tree["revision"]),
        ros_units=flag(tree.get("ros_units", True)),
        profile=read_profile(tree.get("profile")),
    )


def _write_neurons(encoder: Encoder) -> Tree:
    if isinstance(encoder, Resonators):
        return {
            "kind": "resonators",
            "mix": encoder.mix,
            "pole_real": encoder.pole_real,
            "pole_imag": encoder.pole_imag,
            "read_real": encoder.read_real,
            "read_imag": encoder.read_imag,
            "difference": encoder.difference,
            "envelope": encoder.envelope,
            "level": encoder.level,
            "spread": encoder.spread,
            "charge": encoder.charge,
        }
    if isinstance(encoder, Reservoir):
        return {
            "kind": "reservoir",
            "incoming": encoder.incoming,
            "recurrent": encoder.recurrent,
            "bias": encoder.bias,
            "delay_ticks": encoder.delays,
            "outputs": encoder.outputs,
            "squash": encoder.squash,
        }
    if isinstance(encoder, Population):
        return {
            "kind": "population",
            "layers": write_layers(encoder.layers),
            "optimizer": write_moments(encoder.layers, encoder.moments),
        }
    if isinstance(encoder, IntegerEncoder):
        return {"kind": "integer", **write_integer(encoder)}
    assert isinstance(encoder, Code)
    return {
        "kind": "code",
        "code": encoder.code,
        "channels": encoder.channels,
        "slots": encoder.slots,
    }


def _read_neurons(tree: Tree) -> Encoder:
    if tree["kind"] == "resonators":
        return Resonators(
            mix=tree["mix"],
            pole_real=tree["pole_real"],
            pole_imag=tree["pole_imag"],
            read_real=tree["read_real"],
            read_imag=tree["read_imag"],
            difference=tree["difference"],
            envelope=tree["envelope"],
            level=tree["level"],
            spread=tree["spread"],
            charge=tree["charge"],
        )
    if tree["kind"] == "reservoir":
        return Reservoir(
            incoming=tree["incoming"],
            recurrent=tree["recurrent"],
            bias=tree["bias"],
            delays=tree["delay_ticks"],
            outputs=count(tree["outputs"]),
            squash=flag(tree["squash"]),
        )
    if tree["kind"] == "population":
        return Population(read_layers(tree["layers"]), read_moments(tree["optimizer"]))
    if tree["kind"] == "integer":
        return read_integer(tree)
    if tree["kind"] == "code":
        return Code(tree["code"], count(tree["channels"]), count(tree["slots"]))
    raise ValueError(f"there is no kind of encoder {tree['kind']!r}")
