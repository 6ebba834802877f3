"""For `colcon test`: the core works with the libraries of this machine."""

import numpy as np

from spike_core import Pipeline


def wave(hertz):
    seconds = np.arange(600) / 100
    return np.column_stack([np.sin(2 * np.pi * hertz * seconds), np.cos(np.pi * hertz * seconds)])


def test_a_taught_model_is_saved_and_labels_a_stream(tmp_path):
    taught = Pipeline.untrained(np.vstack([wave(3), wave(20)]), tick_rate=100, neurons=128)
    for name, hertz in ("slow", 3), ("fast", 20):
        taught.feed(wave(hertz))
        taught.teach(name, last_s=4)
    taught.save(tmp_path / "waves.spike")
    loaded = Pipeline.load(tmp_path / "waves.spike")
    assert [loaded.feed(wave(hertz))[-1].best for hertz in (3, 20)] == ["slow", "fast"]
