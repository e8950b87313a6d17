"""A Helm release in a namespace of its own, at the `restricted` Pod Security level."""

import subprocess

from tests.deploy.chart import CHART, component, helm, tool


class Release:
    def __init__(self, cluster, namespace):
        self.cluster, self.namespace = cluster, namespace
        cluster.create_restricted_namespace(namespace)

    def helm(self, *arguments, values=None):
        arguments = (*arguments, "--namespace", self.namespace)
        return helm(*arguments, values=values, kubeconfig=self.cluster.kubeconfig)

    def try_to_apply(self, values, *arguments, chart=CHART):
        return self.helm("upgrade", "--install", "sayso", chart, *arguments, values=values)

    def apply(self, values, *arguments, chart=CHART):
        done = self.try_to_apply(values, *arguments, chart=chart)
        assert (done.returncode, done.stderr) == (0, ""), done.stderr  # Warnings count too.

    def kubectl(self, *arguments):
        place = ("--kubeconfig", self.cluster.kubeconfig, "--namespace", self.namespace)
        cache = ("--cache-dir", self.cluster.kubeconfig.with_name("cache"))
        done = subprocess.run(
            [tool("kubectl"), *place, *cache, *arguments], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def create(self, kind, name, **fields):
        path = f"/api/v1/namespaces/{self.namespace}/{kind}"
        self.cluster.create(path, {"metadata": {"name": name}, **fields})

    def add_secret(self, name, data):
        self.create("secrets", name, stringData=data)

    def list(self, api, kind):
        return self.cluster.get(f"{api}/namespaces/{self.namespace}/{kind}")["items"]

    def pods(self, name):
        return [pod for pod in self.list("/api/v1", "pods") if component(pod) == name]

    def generations(self):
        """Of each Deployment. One rises whenever its Deployment is changed."""
        deployments = self.list("/apis/apps/v1", "deployments")
        return {component(each): each["metadata"]["generation"] for each in deployments}
