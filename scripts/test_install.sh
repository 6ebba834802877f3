#!/usr/bin/env bash
# Follow docs/install.md on the Python of Ubuntu 22.04 and of 24.04, and run the demo each time.
# Arguments choose among the two versions. PYTHON310 and PYTHON312 name the interpreters.
set -eo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

fail() {
  echo "$1" >&2
  exit 1
}

# The files that git would commit, so that no earlier build comes along.
copy_sources() {
  mkdir -p "$1"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null --files-from - --ignore-failed-read -c | tar -C "$1" -x
}

with_make() {
  copy_sources with_make
  cd with_make
  make setup
  [ ! -f .venv/wheels ] || fail "The sourced ROS was not used."
  make demo
}

in_a_workspace() {
  copy_sources workspace/src/THIS_REPOSITORY
  cd workspace
  # The page's own lines. rosdep is left out: it needs root and Ubuntu's apt.
  eval "$(sed -n '/^## In your own workspace/,/^```$/p' "$root/docs/install.md" | sed '1,/^```sh/d; $d; /^rosdep /d')"
  python -m colcon test --return-code-on-test-failure --event-handlers console_cohesion+
  src/THIS_REPOSITORY/scripts/demo.sh
}

[ -z "$AMENT_PREFIX_PATH" ] || fail "Run this in a shell in which neither ROS nor env.sh is sourced."
unset PYTHON MAKEFLAGS
[ $# -gt 0 ] || set -- 22.04 24.04
for ubuntu; do
  case $ubuntu in
    22.04) version=3.10 python=${PYTHON310:-python3.10} distro=kilted ;; # Humble has no wheels
    24.04) version=3.12 python=${PYTHON312:-python3.12} distro=jazzy ;;
    *) fail "There is no Ubuntu $ubuntu here, only 22.04 and 24.04." ;;
  esac
  [[ $("$python" -V 2>&1) == "Python $version."* ]] ||
    fail "Ubuntu $ubuntu needs Python $version: put it on PATH, or set PYTHON${version/./}."

  folder=$root/build/ubuntu-$ubuntu
  rm -rf "$folder"
  echo "== Ubuntu $ubuntu: building it in $folder"
  "$root/scripts/like_ubuntu.sh" "$folder" "$ubuntu" "$python" "$distro"
  for way in with_make in_a_workspace; do
    echo "== Ubuntu $ubuntu: $way"
    (
      cd "$folder"
      . ./setup.sh
      export XDG_CACHE_HOME=$folder/cache ROS_HOME=$folder/ros_home
      "$way"
    )
  done
  echo "== Ubuntu $ubuntu: passed"
done
