from glob import glob

from setuptools import find_packages, setup

setup(
    name="spike_encoder_ros",
    version="0.1.0",
    license="Apache-2.0",
    packages=find_packages(),
    extras_require={"test": ["pytest"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/spike_encoder_ros"]),
        ("share/spike_encoder_ros", ["package.xml"]),
        ("share/spike_encoder_ros/launch", glob("launch/*.py")),
        ("share/spike_encoder_ros/config", glob("config/*.yaml")),
    ],
    entry_points={
        "console_scripts": [
            "encoder_node = spike_encoder_ros:encoder",
            "bridge_node = spike_encoder_ros:bridge",
            "replay_node = spike_encoder_ros:replay",
        ]
    },
)
