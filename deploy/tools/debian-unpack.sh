#!/bin/sh
# Fetches packages of a Debian suite with apt-get, and unpacks them into FOLDER.
# Usage: deploy/tools/debian-unpack.sh SUITE FOLDER APT-GET-ARGUMENTS...
# It needs apt, but not root, and leaves the system's packages as they are.
set -eu

suite=$1
folder=$2
shift 2

# shellcheck disable=SC2016
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
if [ -z "$mirror" ]; then
  echo "apt knows no Debian mirror. Run apt-get update, or set DEBIAN_MIRROR." >&2
  exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/archives/partial"
cd "$work/archives"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >../sources
: >../status
apt() {
  apt-get -qq -o Dir::Etc::SourceList="$work/sources" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$work/lists" -o Dir::State::status="$work/status" -o Dir::Cache="$work" \
    -o APT::Sandbox::User="$(id -un)" "$@" >&2
}
apt update
apt "$@"
for package in *.deb; do dpkg -x "$package" "$folder"; done
