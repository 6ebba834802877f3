from setuptools import find_packages, setup

C_FILES = ["c/*", "c/extras/*", "c/extras/mps2/*"]

setup(
    name="spike_core",
    version="0.1.0",
    description="Spike encoders and spiking networks that learn online.",
    license="Apache-2.0",
    packages=find_packages(),
    package_data={"spike_core": ["py.typed"], "spike_core.export": C_FILES},
    python_requires=">=3.10",
    install_requires=[
        "backports.zstd;python_version<'3.14'",
        "cobs>=1.2",
        "coverage>=7.6.1",  # Numba imports it if it is there, and fails on an older one
        "lz4",
        "matplotlib>=3.5",
        "numba>=0.57,!=0.58.0",  # 0.58.0 installs beside NumPy 1.21, then refuses to import
        "numpy>=1.21",
        "pandas>=2.0",
        "pillow>=9.1",
        "pooch>=1.8.2",
        "pyyaml",
        "rich>=12",
        "rosbags>=0.11",
        "typer>=0.16",
    ],
    extras_require={"torch": ["torch"], "test": ["pytest"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/spike_core"]),
        ("share/spike_core", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["spike = spike_core.cli.main:main"]},
)
