"""A real Kubernetes node in a QEMU guest: kubelet, containerd, kube-proxy and CoreDNS.

A kubelet changes sysctls, cgroups and firewall rules, so it never runs on this machine's kernel.
The guest can reach only the loopback ports that it is given, and it writes to a copy of its disk.
"""

import json
import shutil
import subprocess
from contextlib import contextmanager

from tests.deploy.chart import ROOT
from tests.deploy.cluster import HOST, write_kubeconfig
from tests.support.servers import Process, free_port, program, wait_until

BUILT = ROOT / ".tools/node"
ADDRESS = "10.0.2.15"
"""The guest's own. A Service with this among its `externalIPs` gets the published ports."""
NAME = "127.0.0.1"
"""The API server finds a kubelet by its node's name, and so goes through QEMU's forward."""
_VOLUMES = ("/volumes/1", "/volumes/2")
PAUSE = "localhost/stand-in/pause:local"

_PODS = "10.244.0.0/24"
_START = f"""
ip link set lo up
ip address add {ADDRESS}/24 dev eth0
ip link set eth0 up
ip route add default via 10.0.2.2
echo 1 >/proc/sys/net/ipv4/ip_forward
iptables -t nat -A POSTROUTING -s {_PODS} ! -d {_PODS} -j MASQUERADE
echo 127.0.0.1 localhost >/etc/hosts
: >/etc/resolv.conf
mkdir -p /etc/cni/net.d {" ".join(_VOLUMES)}
cp /config/bridge.conflist /etc/cni/net.d/

containerd --config /config/containerd.toml &
until ctr version >/dev/null 2>&1; do sleep 1; done
tar -c -C /config/images . | ctr -n k8s.io images import -

coredns -conf /config/Corefile &
kube-proxy --kubeconfig /config/kubeconfig --hostname-override {NAME} --cluster-cidr {_PODS} \\
  --conntrack-max-per-core 0 &
exec kubelet --config /config/kubelet.json --kubeconfig /config/kubeconfig \\
  --hostname-override {NAME} --node-ip {ADDRESS}
"""
_CONTAINERD = f"""
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{PAUSE}"
disable_apparmor = true
cni.bin_dir = "/usr/lib/cni"
"""
_COREFILE = "cluster.local {\nkubernetes cluster.local {\nkubeconfig /config/kubeconfig\n}\n}\n"
_BRIDGE = {
    "type": "bridge",
    "bridge": "cni0",
    "isDefaultGateway": True,
    "hairpinMode": True,
    "ipam": {"type": "host-local", "subnet": _PODS},
}


def _kubelet(port):
    return {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "port": port,
        "authentication": {
            "x509": {"clientCAFile": "/config/tls.crt"},
            "webhook": {"enabled": False},
        },
        "authorization": {"mode": "AlwaysAllow"},
        "cgroupDriver": "cgroupfs",
        "clusterDNS": [ADDRESS],
        "clusterDomain": "cluster.local",
        "localStorageCapacityIsolation": False,
        "runtimeRequestTimeout": "10m",
        # What kubeadm's own pods ask for on a single node, since here they run outside it.
        "kubeReserved": {"cpu": "950m", "memory": "240Mi"},
    }


def _run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def tagged(image, tag, files=()):
    """`image` with any `files`, by their paths in it. A kubelet would always pull `latest`."""
    container = _run("buildah", "from", "--pull=never", image)
    for path in files:
        _run("buildah", "copy", container, files[path], path)
    _run("buildah", "commit", "--rm", container, f"{image}:{tag}")
    return f"{image}:{tag}"


def add_volumes(cluster, namespace, *claims):
    """A folder of the guest's for each claim. It is `local`, since `hostPath` ignores `fsGroup`."""
    anywhere = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "Exists"}]}
    for claim, path in zip(claims, _VOLUMES, strict=True):
        volume = {
            "capacity": {"storage": "1Gi"},
            "accessModes": ["ReadWriteOnce"],
            "claimRef": {"namespace": namespace, "name": claim},
            "local": {"path": path},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [anywhere]}},
        }
        cluster.create("/api/v1/persistentvolumes", {"metadata": {"name": claim}, "spec": volume})


def _export_images(folder, images):
    pause = _run("buildah", "from", "scratch")
    _run("buildah", "copy", pause, BUILT / "busybox", "/sleep")
    _run("buildah", "config", "--entrypoint", '["/sleep", "1000000"]', pause)
    _run("buildah", "commit", "--rm", pause, PAUSE)
    # The guest's processor is slow, so it gets each layer only once, and not compressed.
    for image in (PAUSE, *images):
        options = ("--disable-compression", "--format=oci")
        _run("buildah", "push", *options, image, f"oci:{folder}/images:{image}")


def _config_disk(folder, cluster, images, kubelet_port):
    config = folder / "config"
    config.mkdir()
    network = {"cniVersion": "0.4.0", "name": "pods", "plugins": [_BRIDGE]}
    files = {
        "start": _START,
        "containerd.toml": _CONTAINERD,
        "Corefile": _COREFILE,
        "bridge.conflist": json.dumps(network),
        "kubelet.json": json.dumps(_kubelet(kubelet_port)),
    }
    for name, text in files.items():
        (config / name).write_text(text)
    shutil.copy(cluster.authority, config / "tls.crt")
    server = f"https://{HOST}:{cluster.port}"
    write_kubeconfig(config / "kubeconfig", server, "/config/tls.crt", cluster.token)
    _export_images(config, images)
    _run(program("mke2fs"), "-q", "-t", "ext4", "-d", config, folder / "config.disk", "4G")
    shutil.rmtree(config)
    return folder / "config.disk"


@contextmanager
def running_node(cluster, folder, *, images, reaches, publishes):
    """The guest finds the loopback ports `reaches` at HOST. Its `publishes` are forwarded."""
    assert (BUILT / "recipe").exists(), "Run `make test-cluster`, which builds the node's disk."
    kubelet_port = free_port()
    config = _config_disk(folder, cluster, images, kubelet_port)
    network = [
        "user,model=virtio-net-pci,restrict=on",
        *(f"hostfwd=tcp:127.0.0.1:{port}-:{port}" for port in (kubelet_port, *publishes)),
        *(
            f"guestfwd=tcp:{HOST}:{port}-cmd:{BUILT}/busybox nc 127.0.0.1 {port}"
            for port in (cluster.port, *reaches)
        ),
    ]
    # Without `tsc=reliable`, a busy host makes the guest change to a clock that is slow to read.
    boot = "root=/dev/nvme0n1 rw console=ttyS0 mitigations=off tsc=reliable"
    command = [
        program("qemu-system-x86_64"),
        *("-accel", "tcg,thread=multi", "-cpu", "Westmere", "-smp", "2", "-m", "4096"),
        *("-nodefaults", "-display", "none", "-no-reboot", "-serial", "stdio"),
        *("-kernel", BUILT / "kernel", "-append", f"{boot} init=/usr/bin/tini -- /init"),
        *("-drive", f"file={BUILT}/disk,format=raw,if=none,id=root,snapshot=on"),
        *("-device", "nvme,drive=root,serial=root"),
        *("-drive", f"file={config},format=raw,if=virtio,readonly=on"),
        *("-nic", ",".join(network)),
    ]
    guest = Process(command, kubelet_port, folder / "node.log").start()

    def is_ready():
        assert guest.child.poll() is None, guest.log[-4000:]
        status = cluster.api.get(f"/api/v1/nodes/{NAME}").json()["status"]
        conditions = status["conditions"] if isinstance(status, dict) else []
        return any((each["type"], each["status"]) == ("Ready", "True") for each in conditions)

    try:
        wait_until(is_ready, "the node", 1500)
        yield
    finally:
        guest.kill()
        config.unlink()
