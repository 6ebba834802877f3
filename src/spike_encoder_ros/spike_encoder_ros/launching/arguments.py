"""The launch arguments, read and checked."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from spike_core.base.errors import SpikeError

DESCRIPTIONS = {
    "model": "A model file. Without one, the pipeline calibrates itself and waits to be taught.",
    "more_models": "Further models of the same encoder, separated by commas: a classifier each.",
    "frozen": "Run exactly the given model: no resume, and nothing can change it.",
    "events": "With no model, the lessons to come hold events, such as bumps.",
    "dataset": "A file or a dataset's folder to replay.",
    "bag": "A bag to replay.",
    "topics": "Sensor topics, each TOPIC or TOPIC:FIELD, separated by commas.",
    "port": "A microcontroller's serial port. The bridge then takes the encoder's place.",
    "params_file": "A parameter file. The other arguments win over it.",
    "namespace": "The nodes' namespace, inside any that a parent launch file has pushed.",
    "use_sim_time": "Follow /clock, which a replay then publishes.",
    "respawn": "Start the encoder and the classifiers again if they end.",
}

_TRUTH = {"true": True, "1": True, "false": False, "0": False, "": None}
_ROS_NAME = r"[A-Za-z_][A-Za-z0-9_]*"


@dataclass(frozen=True)
class Arguments:
    """None, or nothing, leaves a setting to the parameter file."""

    namespace: str  # absolute, with no slash at the end: the root is ""
    model: str
    more_models: dict[str, str]  # files, by the name of their sub-namespace
    frozen: bool | None
    events: bool | None
    data: str
    topics: list[str]
    port: str
    params_file: str
    use_sim_time: bool | None
    parent_uses_sim_time: bool
    respawn: bool

    @classmethod
    def read(cls, passed: Mapping[str, str], parents: Mapping[str, object]) -> "Arguments":
        """`parents` is the launch configurations, from which only the namespace and time come."""
        given = dict.fromkeys(DESCRIPTIONS, "") | dict(passed)
        params_file = os.path.expanduser(given["params_file"])
        if given["dataset"] and given["bag"]:
            raise SpikeError("give dataset or bag, not both")
        if params_file and not os.path.isfile(params_file):
            raise SpikeError(f"params_file: there is no file {params_file}")
        if given["more_models"] and not (given["model"] or params_file):
            raise SpikeError("more_models needs model, which brings the encoder that they share")
        if given["port"] and (given["dataset"] or given["bag"] or given["topics"]):
            raise SpikeError(
                "with a port the chip reads the sensor: give no dataset, bag or topics"
            )
        if given["port"] and not (given["model"] or params_file):
            raise SpikeError("port needs model: the link.spike that was exported with the firmware")
        return cls(
            namespace=_namespace(f"{parents.get('ros_namespace') or ''}/{given['namespace']}"),
            model=os.path.expanduser(given["model"]),
            more_models=_by_name(given["more_models"]),
            frozen=_truth("frozen", given),
            events=_truth("events", given),
            data=os.path.expanduser(given["dataset"] or given["bag"]),
            topics=re.findall(r"(?:[^\s,'\"\[\]]|\[[\d*]+\])+", given["topics"]),  # or a YAML list
            port=os.path.expanduser(given["port"]),
            params_file=params_file,
            use_sim_time=_truth("use_sim_time", given),
            parent_uses_sim_time=bool(_TRUTH.get(str(parents.get("use_sim_time")).lower())),
            respawn=bool(_truth("respawn", given)),
        )


def _truth(name: str, given: Mapping[str, str]) -> bool | None:
    if given[name].lower() not in _TRUTH:
        raise SpikeError(f"{name}: {given[name]!r} is neither true nor false")
    return _TRUTH[given[name].lower()]


def _namespace(path: str) -> str:
    parts = [part for part in path.split("/") if part]
    for part in parts:
        if not re.fullmatch(_ROS_NAME, part):
            raise SpikeError(f"namespace: {part!r} is not a name that ROS allows")
    return "".join(f"/{part}" for part in parts)


def _by_name(files: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for file in filter(None, map(str.strip, files.split(","))):
        name = re.sub(r"[^A-Za-z0-9]", "_", Path(file).stem)
        if not re.fullmatch(_ROS_NAME, name):
            raise SpikeError(f"more_models: {file} names a namespace, so must start with a letter")
        if name in found:
            raise SpikeError(f"more_models: two files would share the namespace {name}")
        found[name] = os.path.expanduser(file)
    return found
