#!/bin/sh
# Prints the path of a program: from PATH, or else from conda-forge, installed into .tools/.
# Usage: deploy/tools/conda-program.sh PROGRAM
set -eu

fail() {
  echo "$*" >&2
  exit 1
}

program=${1:-}
case $program in
  helm) package=kubernetes-helm ;;
  kube-apiserver) package=kubernetes-server ;;
  kubectl) package=kubernetes-client ;;
  gitea) package=gitea=1.25.5 ;;
  coredns | etcd | docker-compose | geckodriver) package=$program ;;
  *) fail "Unknown program '$program'. This script lists the ones that it knows." ;;
esac
command -v "$program" && exit

prefix=$(cd "$(dirname "$0")/../.." && pwd)/.tools/$program
if [ ! -x "$prefix/bin/$program" ]; then
  command -v micromamba >/dev/null || fail "Missing: $program. Install it, or install micromamba."
  echo "Missing: $program. Installing conda-forge's $package into $prefix." >&2
  micromamba create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$package" >&2
fi
echo "$prefix/bin/$program"
