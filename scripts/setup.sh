#!/usr/bin/env bash
# Make .venv/ and build the workspace into install/. Does nothing that is already done.
# Arguments name further files of requirements/ to install, such as `dev`.
set -eo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
venv=$PWD/.venv

fail() {
  echo "$1" >&2
  exit 1
}

install() {
  local stamp=$venv/$1.installed
  [ "$stamp" -nt "requirements/$1.txt" ] && return
  echo "Installing requirements/$1.txt"
  "$venv/bin/python" -m pip install -r "requirements/$1.txt" "${@:2}" >"$venv/pip.log" 2>&1 ||
    fail "pip failed: $(grep -i ^error "$venv/pip.log" | head -n 1) (all of it is in .venv/pip.log)"
  touch "$stamp"
}

[ "$(uname -s)" = Linux ] || fail "This needs Linux, and this is $(uname -s)."
command -v "$python" >/dev/null || fail "Install Python 3.10 to 3.14: there is no $python."
command -v "${CXX:-c++}" >/dev/null || fail "Install a C++ compiler, such as g++: ROS messages need one."
"$python" -c 'import sys; sys.exit(not (3, 10) <= sys.version_info[:2] <= (3, 14))' ||
  fail "This needs Python 3.10 to 3.14, and $python is $("$python" -V): set PYTHON to another."

# The venv keeps the ROS that it was made for, and .venv/ros.sh brings that ROS into a shell.
if [ ! -f "$venv/ros.sh" ]; then
  if [ -n "$AMENT_PREFIX_PATH" ] && "$python" -c 'import rclpy' 2>/dev/null; then
    "$python" -m venv --system-site-packages "$venv" || fail "Install Python's venv module (python3-venv)."
    for name in AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH PATH ROS_DISTRO; do
      printf '[ -n "$_spike_sourced" ] || export %s=%q\n' "$name" "${!name}"
    done | sed '1i _spike_sourced=$AMENT_PREFIX_PATH' >"$venv/ros.sh"
    # ROS's messages are compiled against the system's NumPy.
    "$python" -c 'import numpy; print("numpy==" + numpy.__version__)' >"$venv/constraints.txt"
  else
    [ -z "$ROS_DISTRO" ] || fail "ROS $ROS_DISTRO is sourced, but $python cannot import rclpy: set PYTHON to ROS's."
    [ "$(uname -m)" = x86_64 ] || fail "Install and source ROS 2 first: its wheels are for x86-64 only."
    "$python" -m venv "$venv" || fail "Install Python's venv module (python3-venv)."
    echo "ros-${ROS_WHEELS:-kilted}" >"$venv/wheels"
    : >"$venv/constraints.txt"
    cat >"$venv/ros.sh" <<EOF
export AMENT_PREFIX_PATH="$venv\${AMENT_PREFIX_PATH:+:\$AMENT_PREFIX_PATH}"
export CMAKE_PREFIX_PATH="$venv\${CMAKE_PREFIX_PATH:+:\$CMAKE_PREFIX_PATH}"
export ROS_AUTOMATIC_DISCOVERY_RANGE=\${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}
EOF
  fi
fi

for name in base $(cat "$venv/wheels" 2>/dev/null) "$@"; do
  install "$name" -c "$venv/constraints.txt"
done
. ./env.sh
command -v cmake >/dev/null || python -m pip install --quiet cmake

# Python sources are linked, so only a change to a package's definition needs a build.
changed=$(find src/*/{setup.py,package.xml} src/spike_msgs launch config -newer install/.built 2>&1 || true)
if [ -n "$changed" ]; then
  headers=$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')
  [ -f "$headers/Python.h" ] || fail "Install Python's headers (python3-dev): ROS messages need them."
  [ ! -f "$venv/wheels" ] || scripts/point_wheels_at_headers.sh "$venv"
  echo "Building the workspace"
  python -m colcon build --base-paths src --symlink-install \
    --cmake-args -DBUILD_TESTING=OFF "-DPython3_EXECUTABLE=$venv/bin/python" >"$venv/colcon.log" 2>&1 ||
    fail "colcon failed: see .venv/colcon.log"
  . ./env.sh
fi

# Every time: the system's packages show through the venv, and they can change under it.
python scripts/check_install.py
if [ -n "$changed" ]; then
  echo "Compiling the kernels"
  python -c 'from spike_core.session import warm_up as w; w.warm_encoders(); w.warm_networks()' \
    2>"$venv/kernels.log" ||
    fail "The kernels do not compile: $(grep . "$venv/kernels.log" | tail -n 1) (all of it is in .venv/kernels.log)"
  touch install/.built
fi
