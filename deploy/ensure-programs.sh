#!/bin/sh
# Takes each named program from PATH, or else installs it with apt or Homebrew.
# Usage: deploy/ensure-programs.sh [nats-server] [redis-server] [chromium] [python3-venv]
# With apt alone, also: [firefox-esr] [webkit2gtk-driver] [xvfb] [xauth]
# [qemu-system-x86] [debootstrap] [buildah] [e2fsprogs]
set -eu

fail() {
  echo "$*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

present() {
  case $1 in
    # Debian puts it in /usr/sbin, which is not on an ordinary user's PATH.
    nats-server) has nats-server || has /usr/sbin/nats-server ;;
    redis-server | firefox-esr | xauth | debootstrap | buildah) has "$1" ;;
    qemu-system-x86) has qemu-system-x86_64 ;;
    e2fsprogs) has mke2fs ;;
    webkit2gtk-driver) has WebKitWebDriver ;;
    xvfb) has xvfb-run ;;
    chromium)
      has chromium || has chromium-browser || has google-chrome ||
        has "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" ||
        has /Applications/Chromium.app/Contents/MacOS/Chromium
      ;;
    python3-venv) "${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null ;;
    *) fail "Unknown program '$1'. The first lines of this script list them." ;;
  esac
}

with_apt() {
  sudo=
  if [ "$(id -u)" -ne 0 ]; then
    has sudo || fail "Missing: $*. As root, run: apt-get install $*"
    sudo=sudo
  fi
  echo "Missing: $*. Installing with ${sudo:+sudo }apt-get."
  $sudo apt-get update -qq || echo "Some package lists could not be updated. Going on." >&2
  # On Ubuntu, "chromium" is provided by chromium-browser.
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

with_brew() {
  echo "Missing: $*. Installing with Homebrew."
  for program; do
    case $program in
      nats-server) brew install nats-server ;;
      redis-server) brew install redis ;;
      python3-venv) brew install python ;;
      # Homebrew's build of Chromium is unsigned, so macOS refuses to start it.
      chromium) brew install --cask google-chrome ;;
    esac
  done
}

[ $# -gt 0 ] || set -- nats-server redis-server
for program; do
  shift
  present "$program" || set -- "$@" "$program"
done
[ $# -gt 0 ] || exit 0

if has apt-get; then
  with_apt "$@"
elif has brew; then
  with_brew "$@"
else
  fail "Missing: $*. Neither apt-get nor brew is here, so install them yourself and put them on PATH."
fi

for program; do
  present "$program" || fail "$program was installed, but is still not found."
done
