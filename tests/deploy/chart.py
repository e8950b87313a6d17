"""Runs helm on the chart."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml

ROOT = Path(__file__).parents[2]
CHART = ROOT / "deploy/helm/sayso"
EXAMPLE = CHART / "values-example.yaml"
COMPONENT = "app.kubernetes.io/component"


def tool(name):
    """From PATH, or from where deploy/tools/conda-program.sh puts it."""
    path = shutil.which(name, path=f"{os.environ['PATH']}:{ROOT / '.tools' / name / 'bin'}")
    if path is None:
        pytest.skip(f"{name} is missing. `deploy/tools/conda-program.sh {name}` installs it.")
    return path


def helm(*arguments, values=None, kubeconfig=os.devnull):
    """`values` win over those of any file in `arguments`."""
    with TemporaryDirectory() as home:
        return subprocess.run(
            [tool("helm"), *arguments, *(() if values is None else ("--values", "-"))],
            input=json.dumps(values or {}),
            env={"HOME": home, "KUBECONFIG": str(kubeconfig)},
            capture_output=True,
            text=True,
        )


class Rendered:
    def __init__(self, values, *arguments, release="sayso"):
        done = helm("template", release, CHART, *arguments, values=values)
        assert done.returncode == 0, done.stderr
        self.objects = list(filter(None, yaml.load_all(done.stdout, yaml.CSafeLoader)))

    def all(self, kind):
        """By component."""
        return {component(each): each for each in self.objects if each["kind"] == kind}

    @property
    def pods(self):
        scheduled = {name: job["spec"]["jobTemplate"] for name, job in self.all("CronJob").items()}
        workloads = self.all("Deployment") | self.all("StatefulSet") | self.all("Job") | scheduled
        return {name: each["spec"]["template"] for name, each in workloads.items()} | self.all(
            "Pod"
        )

    def container(self, name):
        return self.pods[name]["spec"]["containers"][0]

    def env(self, name):
        return {v["name"]: v.get("value", v.get("valueFrom")) for v in self.container(name)["env"]}


def component(resource):
    return resource["metadata"]["labels"][COMPONENT]
