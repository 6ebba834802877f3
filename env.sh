# Source this from bash or zsh after `make setup`.
_spike_root=$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")" && pwd)
if [ ! -f "$_spike_root/.venv/ros.sh" ]; then
  echo "Run \`make setup\` first." >&2
  return 1
fi
. "$_spike_root/.venv/ros.sh"
. "$_spike_root/.venv/bin/activate"
if [ -f "$_spike_root/install/local_setup.sh" ]; then
  COLCON_CURRENT_PREFIX="$_spike_root/install" . "$_spike_root/install/local_setup.sh"
fi
unset _spike_root
