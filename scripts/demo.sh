#!/usr/bin/env bash
# Train on BasicMotions, then play its test split through the three nodes.
# The nodes are started directly, so that this works without the ros2 command.
# Run it from the top of a workspace that is built and sourced.
set -eo pipefail
config=$(dirname "$0")/../config/demo.yaml
export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST ROS_DOMAIN_ID=$((30 + $$ % 60))
[ "$ROS_DISTRO" != humble ] || export ROS_LOCALHOST_ONLY=1

dataset=$(spike fetch BasicMotions)
model=$PWD/build/demo.spike
spike train "$dataset" -o "$model"

node() {
  exec timeout --foreground 180 "install/$1/lib/$1/$2_node" --ros-args --params-file "$config" "${@:3}"
}

trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
: >log/demo.log
node spike_encoder_ros encoder -p "model:=$model" -p frozen:=true >>log/demo.log 2>&1 &
node snn_classifier_ros classifier -p "model:=$model" -p frozen:=true >>log/demo.log 2>&1 &
node spike_encoder_ros replay -p "dataset:=$dataset" >>log/demo.log 2>&1 &
(node snn_classifier_ros view --log-level warn) || {
  cat log/demo.log >&2
  exit 1
}
