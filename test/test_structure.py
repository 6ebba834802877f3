import ast
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from spike_core.base.config import read_config
from support import ROOT

CORE = ROOT / "src" / "spike_core" / "spike_core"
LAYERS = """
    base recordings sampling neurons encoders network learning formats baselines runtime reports cli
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


def test_the_core_imports_only_what_it_requires_and_so_no_ros():
    required = re.findall(
        r'^ {8}"(\w+[>=.\d]*)",$', (CORE.parent / "setup.py").read_text(), re.MULTILINE
    )
    assert set(required) <= set((ROOT / "requirements" / "base.txt").read_text().split())
    modules = {
        {"pillow": "PIL", "pyyaml": "yaml"}.get(n, n)
        for n in (r.partition(">")[0] for r in required)
    }
    assert {name[0] for name in imports(CORE)} - sys.stdlib_module_names == modules | {
        "spike_core",
        "torch",
    }


def test_the_nodes_import_neither_torch_nor_pandas():
    nodes = "spike_encoder_ros.encoder, snn_classifier_ros.classifier"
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
