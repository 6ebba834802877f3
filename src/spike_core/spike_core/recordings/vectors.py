"""Channels that are the x, y and z of one quantity, and turning them."""

import re
from collections.abc import Sequence

import numpy as np

from spike_core.base.arrays import Array


def vectors_in(channels: Sequence[str]) -> dict[str, list[int]]:
    """The places of x, y and z, by the name that they share. A quaternion is no vector."""
    axes: dict[str, dict[str, int]] = {}
    for place, channel in enumerate(channels):
        if match := re.fullmatch(r"(.+?)[._ ]?([wxyz])", channel, re.IGNORECASE):
            axes.setdefault(match[1], {})[match[2].lower()] = place
    return {
        name: [own[axis] for axis in "xyz"] for name, own in axes.items() if set(own) == set("xyz")
    }


def rotation(roll_deg: float, pitch_deg: float, yaw_deg: float) -> Array:
    """About the fixed x, y and z axes in turn, as in a URDF. Right angles are exact."""
    matrix = np.eye(3)
    for axis, degrees in zip(np.eye(3), (roll_deg, pitch_deg, yaw_deg), strict=True):
        matrix = rotation_about(axis, np.radians(degrees)) @ matrix
    return np.round(matrix, 15)


def rotation_about(axis: Array, radians: float) -> Array:
    """Rodrigues' formula. The axis has length 1."""
    cross = np.cross(np.eye(3), axis)
    return np.asarray(np.eye(3) + np.sin(radians) * cross + (1 - np.cos(radians)) * cross @ cross)


def turning(width: int, vectors: Sequence[Sequence[int]], turn: Array) -> Array:
    """The matrix that turns these vectors of a sample, and leaves its other channels alone."""
    matrix = np.eye(width)
    for places in vectors:
        matrix[np.ix_(places, places)] = turn
    return matrix
