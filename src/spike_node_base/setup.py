from setuptools import find_packages, setup

setup(
    name="spike_node_base",
    version="0.1.0",
    license="Apache-2.0",
    packages=find_packages(),
    extras_require={"test": ["pytest"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/spike_node_base"]),
        ("share/spike_node_base", ["package.xml"]),
    ],
)
