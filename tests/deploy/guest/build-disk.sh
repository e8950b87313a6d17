#!/bin/sh
# Builds the kernel and the disk of a Kubernetes node for QEMU, into .tools/node/.
# It installs nothing on this machine. Needs root on Debian 12, debootstrap and e2fsprogs.
set -eu
cd "$(dirname "$0")/../../.."

folder=.tools/node
recipe=$(cat tests/deploy/guest/build-disk.sh tests/deploy/guest/init | sha256sum)
[ "$(cat "$folder/recipe" 2>/dev/null)" != "$recipe" ] || exit 0

rm -rf "$folder"
mkdir -p "$folder/debian" "$folder/root"
debian=$PWD/$folder/debian
root=$PWD/$folder/root

# shellcheck disable=SC2016
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
packages=containerd,runc,containernetworking-plugins,iptables,iproute2,conntrack,kmod,tini
debootstrap --variant=minbase --include=$packages bookworm "$root" "$mirror" >/dev/null
rm "$root"/var/cache/apt/archives/*.deb

deploy/tools/debian-unpack.sh bookworm "$debian" install --download-only --no-install-recommends \
  --yes linux-image-cloud-amd64 busybox-static
cp "$debian"/boot/vmlinuz-* "$folder/kernel"
cp "$debian/bin/busybox" "$folder/busybox"
cp -a "$debian/lib/modules" "$root/lib/"
chroot "$root" depmod "$(ls "$root/lib/modules")"

kubernetes=$(dirname "$(deploy/tools/conda-program.sh kube-apiserver)")
cp "$kubernetes/kubelet" "$kubernetes/kube-proxy" "$root/usr/local/bin/"
cp "$(deploy/tools/conda-program.sh coredns)" "$root/usr/local/bin/"
cp tests/deploy/guest/init "$root/init"
mkdir "$root/config"

mke2fs -q -t ext4 -d "$root" "$folder/disk" 8G
rm -rf "$root" "$debian"
echo "$recipe" >"$folder/recipe"
