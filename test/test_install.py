"""What can be checked quickly of an install. `make test-install` builds whole ones."""

import os
import pwd
import shutil
import subprocess
import sys

import pytest

from spike_core import SpikeError
from spike_core.base.files import cache_folder
from support import ROOT

KERNELS = """
from spike_core.base.jit import kernel

@kernel
def double(x):
    return 2 * x

@kernel
def quadruple(x):
    return double(double(x))

print(quadruple(3))
"""


def python(*arguments, **variables):
    unset = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
    environment = {k: v for k, v in os.environ.items() if k not in unset} | variables
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_the_check_passes_on_this_install():
    result = python(ROOT / "scripts" / "check_install.py")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("library", ["numba", "pandas", "pooch", "typer"])
def test_the_check_names_a_broken_library_in_one_line(tmp_path, library):
    (tmp_path / f"{library}.py").write_text("raise AttributeError('too\\nold')")
    path = os.pathsep.join([str(tmp_path), os.environ["PYTHONPATH"]])
    result = python(ROOT / "scripts" / "check_install.py", PYTHONPATH=path)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and f"too old (in {tmp_path / library}.py)" in line


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (script := tmp_path / "kernels.py").write_text(KERNELS)
    assert python(script).stderr == "" and list(tmp_path.glob("__pycache__/*.nbi"))
    # A file in a folder's place stops even root, which permissions do not.
    shutil.rmtree(blocked := tmp_path / "__pycache__")
    blocked.touch()
    result = python(script, HOME=str(blocked))
    (line,) = result.stderr.splitlines()
    assert result.stdout == "12\n" and "NUMBA_CACHE_DIR" in line


def test_a_user_with_no_home_is_told_how_to_choose_the_cache(monkeypatch):
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    nobody = max(user.pw_uid for user in pwd.getpwall()) + 1
    monkeypatch.setattr(os, "getuid", lambda: nobody)
    with pytest.raises(SpikeError, match="set XDG_CACHE_HOME"):
        cache_folder()
