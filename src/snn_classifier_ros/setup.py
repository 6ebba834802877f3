from setuptools import find_packages, setup

setup(
    name="snn_classifier_ros",
    version="0.1.0",
    license="Apache-2.0",
    packages=find_packages(),
    extras_require={"test": ["pytest"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/snn_classifier_ros"]),
        ("share/snn_classifier_ros", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "classifier_node = snn_classifier_ros:classifier",
            "view_node = snn_classifier_ros:view",
        ]
    },
)
