"""The classifier and view executables."""

from spike_node_base.spinning import run


def classifier() -> int:
    return run("snn_classifier_ros.classifier", "ClassifierNode")


def view() -> int:
    return run("snn_classifier_ros.view", "ViewNode")
