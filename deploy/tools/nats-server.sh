#!/bin/sh
# Unpacks Debian's build of a NATS server into .tools/nats-VERSION/, and prints that folder.
# Usage: PATH="$(deploy/tools/nats-server.sh 2.15):$PATH" make test
# VERSION is the oldest that will do, so 2.15 means Debian's current server, 2.15 or later.
# It needs apt, but not root, and leaves the system's packages as they are.
set -eu

fail() {
  echo "$*" >&2
  exit 1
}

version=${1:-2.15}
case $version in
  2.9) suite=bookworm ;;
  2.10) suite=trixie ;;
  2.15) suite=sid ;;
  *) fail "Ask for NATS 2.9, 2.10 or 2.15 (which means 2.15 or later), not '$version'." ;;
esac
folder=$(cd "$(dirname "$0")/../.." && pwd)/.tools/nats-$version

if [ ! -x "$folder/nats-server" ]; then
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  "$(dirname "$0")/debian-unpack.sh" "$suite" "$work" download nats-server

  server=$(find "$work" -type f -name nats-server -path '*bin/*')
  found=$("$server" --version)
  dpkg --compare-versions "${found##* v}" ge "$version" ||
    fail "Debian $suite has $found, which is older than $version."
  mkdir -p "$folder"
  mv "$server" "$folder/"
fi
echo "$folder"
