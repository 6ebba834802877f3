import ast
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from packaging.requirements import Requirement

from spike_core.base.config import read_config
from support import ROOT

CORE = ROOT / "src" / "spike_core" / "spike_core"
LAYERS = """
    base timing recordings sampling checks neurons encoders network learning formats baselines
    runtime study session reports export cli
"""
PACKAGES = ["spike_core", "spike_node_base", "snn_classifier_ros", "spike_encoder_ros"]


def imports(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.split(".")


def test_imports_point_one_way():
    layers = LAYERS.split()
    assert set(layers) == {path.parent.name for path in CORE.glob("*/__init__.py")}
    for index, layer in enumerate(layers):
        assert {name[1] for name in imports(CORE / layer) if name[0] == "spike_core"} <= set(
            layers[: index + 1]
        ), layer
    for index, package in enumerate(PACKAGES):
        assert not {name[0] for name in imports(ROOT / "src" / package / package)} & set(
            PACKAGES[index + 1 :]
        )


def core_requirements():
    lines = re.findall(r'^ {8}"(.+?)",', (CORE.parent / "setup.py").read_text(), re.MULTILINE)
    return {Requirement(line).name: line for line in lines}


def test_the_core_imports_only_what_it_requires_and_so_no_ros():
    required = core_requirements()
    assert set(required.values()) <= set((ROOT / "requirements" / "base.txt").read_text().split())
    renamed = {"backports.zstd": "backports", "pillow": "PIL", "pyyaml": "yaml"}
    modules = {renamed.get(name, name) for name in required}
    modules.remove("coverage")  # it is Numba that imports it
    imported = {name[0] for name in imports(CORE)} - sys.stdlib_module_names
    imported.discard("compression")  # in the standard library from Python 3.14 on
    assert imported == modules | {"spike_core", "torch"}


@pytest.mark.parametrize(("name", "version"), [("numba", "0.58.0"), ("coverage", "7.4.4")])
def test_versions_that_break_numba_on_ubuntu_are_ruled_out(name, version):
    assert version not in Requirement(core_requirements()[name]).specifier


def test_rosdep_needs_no_pip_and_brings_what_makes_the_venv():
    files = (ROOT / "src").glob("*/package.xml")
    keys = {e.text for f in files for e in ElementTree.parse(f).iter() if e.tag.endswith("depend")}
    assert {key for key in keys if key.endswith("-pip")} == {"python3-pip"}  # which is apt's
    assert "python3-venv" in keys


@pytest.mark.parametrize("package", PACKAGES)
def test_colcon_finds_tests_and_runs_them_with_pytest(package):
    folder = ROOT / "src" / package
    assert list(folder.glob("test/test_*.py"))
    # Without this colcon runs unittest, which fails from Python 3.12 on if it finds nothing.
    assert '"test": ["pytest"]' in (folder / "setup.py").read_text()


def test_the_nodes_import_neither_torch_nor_pandas():
    nodes = "spike_encoder_ros.encoder, spike_encoder_ros.bridge, snn_classifier_ros.classifier"
    code = f"import sys, {nodes}; print({{'torch', 'pandas', 'matplotlib'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("package", PACKAGES[1:])
def test_package_xml_names_all_that_is_imported(package):
    tree = ElementTree.parse(ROOT / "src" / package / "package.xml")
    declared = {element.text.removeprefix("python3-") for element in tree.iter("exec_depend")}
    assert {
        name[0] for name in imports(ROOT / "src" / package / package)
    } - sys.stdlib_module_names <= declared | {package}


@pytest.mark.parametrize(
    "path", sorted((ROOT / "config").glob("*.yaml")), ids=lambda path: path.name
)
def test_every_config_file_is_valid(path):
    assert read_config(path)
