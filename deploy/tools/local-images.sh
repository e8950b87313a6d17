#!/bin/sh
# Builds the image where no registry can be reached, on stand-ins for the public base images.
# Makes localhost/sayso, and localhost/stand-in/{python,node,nats,redis} if they are missing.
# Usage: deploy/tools/local-images.sh [CHECKOUT TAG], to build another checkout as localhost/sayso:TAG
# Needs root on Debian 12, Node, and: apt-get install buildah debootstrap
set -eu

cd "$(dirname "$0")/../.."
export BUILDAH_ISOLATION=chroot
authorities=/etc/ssl/certs/ca-certificates.crt

python() {
  # shellcheck disable=SC2016
  mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
  root=$(buildah mount "$1")
  debootstrap --variant=minbase --include=python3-venv bookworm "$root" "$mirror" >/dev/null
  rm "$root"/var/cache/apt/archives/*.deb
  # A package mirror may be signed by an authority that only this machine trusts.
  cp "$authorities" "$root$authorities"
  buildah config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin \
    --env PIP_CERT="$authorities" --env NODE_EXTRA_CA_CERTS="$authorities" "$1"
}

node() {
  buildah copy --quiet "$1" "$(realpath "$(which node)")" /usr/local/bin/node
  buildah copy --quiet "$1" "$(dirname "$(realpath "$(which npm)")")/.." /usr/local/lib/node_modules/npm
}

nats() {
  buildah copy --quiet "$1" "$(deploy/tools/nats-server.sh 2.15)/nats-server" /usr/local/bin/
}

redis() {
  buildah run "$1" sh -c 'apt-get update && apt-get install -y --no-install-recommends redis-server' >/dev/null
}

base=scratch
for image in python node nats redis; do
  if ! buildah inspect --type image "localhost/stand-in/$image" >/dev/null 2>&1; then
    container=$(buildah from "$base")
    "$image" "$container"
    buildah commit --quiet --rm "$container" "localhost/stand-in/$image"
  fi
  base=localhost/stand-in/python
done

cd "${1:-.}"
buildah build --layers --file deploy/Dockerfile --tag "localhost/sayso:${2:-latest}" \
  --build-arg PYTHON_IMAGE=localhost/stand-in/python --build-arg NODE_IMAGE=localhost/stand-in/node .
