from setuptools import find_packages, setup

setup(
    name="spike_core",
    version="0.1.0",
    description="Spike encoders and spiking networks that learn online.",
    license="Apache-2.0",
    packages=find_packages(),
    package_data={"spike_core": ["py.typed"]},
    python_requires=">=3.10",
    install_requires=[
        "matplotlib>=3.5",
        "numba>=0.57",
        "numpy>=1.21",
        "pandas>=2.0",
        "pillow>=9.1",
        "pyyaml",
        "rich>=12",
        "rosbags>=0.11",
        "typer>=0.16",
    ],
    extras_require={"torch": ["torch"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/spike_core"]),
        ("share/spike_core", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["spike = spike_core.cli.main:main"]},
)
