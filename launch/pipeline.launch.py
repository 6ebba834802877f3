"""The encoder and the classifier, with a replay if data is given. Alone and bare, the demo."""

from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch.logging import get_logger

from spike_core.base.errors import SpikeError
from spike_encoder_ros.launching.arguments import DESCRIPTIONS, Arguments
from spike_encoder_ros.launching.demo import demo
from spike_encoder_ros.launching.include import Inclusion
from spike_encoder_ros.launching.nodes import pipeline


def generate_launch_description() -> LaunchDescription:
    # For --show-args. The group keeps their defaults from reaching a parent.
    declared = GroupAction(
        [
            DeclareLaunchArgument(name, default_value="", description=text)
            for name, text in DESCRIPTIONS.items()
        ]
    )
    start = OpaqueFunction(function=actions, args=[Inclusion(__file__)])
    return LaunchDescription([declared, start])


def actions(context: LaunchContext, inclusion: Inclusion) -> list[Any]:
    passed = inclusion.take_arguments(context, DESCRIPTIONS)
    alone = inclusion.is_alone()
    try:
        given = Arguments.read(passed, context.launch_configurations)
    except SpikeError as error:
        if alone:
            raise  # for the exit status; in a parent it would stop the whole robot
        get_logger("spike").error(f"The spike pipeline was not started: {error}")
        return []
    return demo(given) if alone and passed.keys() <= {"namespace"} else pipeline(given)
