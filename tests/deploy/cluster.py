"""A real Kubernetes control plane on loopback: etcd, API server, controllers and scheduler."""

import secrets
import ssl
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import yaml

from tests.deploy.certificates import write_certificate
from tests.deploy.chart import tool
from tests.support.servers import Process, free_port, wait_until

HOST = "10.0.2.100"
"""Where a node's guest finds the servers on this machine's loopback."""


class Cluster:
    def __init__(self, api, kubeconfig, authority, token):
        self.api, self.kubeconfig, self.authority, self.token = api, kubeconfig, authority, token
        self.port = api.base_url.port

    def get(self, path):
        return self.api.get(path).raise_for_status().json()

    def create(self, path, resource):
        return self.api.post(path, json=resource).raise_for_status().json()

    def create_restricted_namespace(self, name):
        labels = {f"pod-security.kubernetes.io/{m}": "restricted" for m in ("enforce", "warn")}
        self.create("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})

    def define(self, definition):
        path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        self.create(path, definition)
        spec = definition["spec"]
        served = f"/apis/{spec['group']}/{spec['versions'][0]['name']}/{spec['names']['plural']}"
        wait_until(lambda: self.api.get(served).is_success, served)


def _command(program, **flags):
    return [program, *(f"--{name.replace('_', '-')}={value}" for name, value in flags.items())]


def write_kubeconfig(path, server, authority, token):
    cluster = {"server": server, "certificate-authority": str(authority)}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    path.touch(0o600)
    path.write_text(yaml.safe_dump(config))
    return path


@contextmanager
def control_plane(folder):
    store_port, api_port, token = free_port(), free_port(), secrets.token_hex(16)
    store, peers = f"http://127.0.0.1:{store_port}", f"http://127.0.0.1:{free_port()}"
    server = f"https://127.0.0.1:{api_port}"
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    authority, key = write_certificate(folder, HOST)
    kubeconfig = write_kubeconfig(folder / "kubeconfig", server, authority, token)

    etcd = _command(
        tool("etcd"),
        data_dir=folder / "etcd",
        listen_client_urls=store,
        advertise_client_urls=store,
        listen_peer_urls=peers,
    )
    api_server = _command(
        tool("kube-apiserver"),
        etcd_servers=store,
        bind_address="127.0.0.1",
        advertise_address="127.0.0.1",
        endpoint_reconciler_type="none",
        secure_port=api_port,
        tls_cert_file=authority,
        tls_private_key_file=key,
        token_auth_file=folder / "tokens.csv",
        authorization_mode="RBAC",
        service_account_issuer=server,
        service_account_key_file=key,
        service_account_signing_key_file=key,
        service_cluster_ip_range="10.96.0.0/16",
        kubelet_preferred_address_types="Hostname",
        kubelet_client_certificate=authority,
        kubelet_client_key=key,
    )
    programs = Path(api_server[0]).parent
    alone = {"kubeconfig": kubeconfig, "secure_port": 0, "leader_elect": "false"}
    scheduler = _command(programs / "kube-scheduler", **alone)
    manager = _command(
        programs / "kube-controller-manager",
        **alone,
        # An emulated node that is busy can be silent for a long time.
        node_monitor_grace_period="30m",
        flex_volume_plugin_dir=folder / "plugins",
    )

    with ExitStack() as running:
        running.enter_context(Process(etcd, store_port, folder / "etcd.log"))
        running.enter_context(Process(api_server, api_port, folder / "apiserver.log"))
        api = httpx2.Client(
            base_url=server,
            headers={"Authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=authority),
            trust_env=False,
            timeout=60,
        )
        running.enter_context(api)
        wait_until(lambda: api.get("/readyz").is_success, "the API server", 120)
        running.callback(Process(manager, None, folder / "manager.log").start().kill)
        running.callback(Process(scheduler, None, folder / "scheduler.log").start().kill)
        yield Cluster(api, kubeconfig, authority, token)
