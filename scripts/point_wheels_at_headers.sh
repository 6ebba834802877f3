#!/usr/bin/env bash
# The ROS wheels name the include folders of the machine that built them: name this Python's instead.
# The argument is the folder that the wheels were installed into.
set -eo pipefail
headers=$(python3 -c 'import numpy, sysconfig; print(sysconfig.get_path("include"), numpy.get_include(), sep=";")')
sed -i "s|\(INTERFACE_INCLUDE_DIRECTORIES\) \"/opt/python/[^\"]*\"|\1 \"$headers\"|" \
  "$1"/share/*/cmake/*generator_pyExport.cmake
