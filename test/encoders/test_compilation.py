import os
import subprocess
import sys

from support import ROOT

CALIBRATE = """
from spike_core import Pipeline
from support import motion
print(Pipeline.untrained(motion("slow", 500), 100).model.frontend.identity)
"""


def test_freshly_compiled_kernels_give_the_encoder_that_cached_ones_give(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    fresh, cached = (
        subprocess.check_output(
            [sys.executable, "-c", CALIBRATE], cwd=ROOT / "test", env=environment
        )
        for _ in range(2)
    )
    assert fresh == cached and list(tmp_path.rglob("*.nbc"))
