"""`make deploy-check`: helm against a real control plane. It has no node, so no pod runs."""

import os
from pathlib import Path

import pytest
import yaml

from tests.deploy.chart import CHART, EXAMPLE, component, helm
from tests.deploy.cluster import control_plane
from tests.deploy.release import Release
from tests.support.servers import wait_until
from tests.support.stack import SERVICES

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(600)]

KEDA = os.environ.get("KEDA_CRD")
# A hook's Job would wait for a node for ever.
EXAMPLE_WITHOUT_HOOKS = ("--values", EXAMPLE, "--no-hooks")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("cluster")) as cluster:
        if KEDA:
            path = Path(KEDA)
            for file in sorted(path.glob("*.yaml")) if path.is_dir() else [path]:
                for definition in filter(None, yaml.safe_load_all(file.read_bytes())):
                    cluster.define(definition)
        yield cluster


def test_the_example_installs_as_it_stands_and_upgrades(cluster):
    release = Release(cluster, "example")
    values = {} if KEDA else {"decorator": {"keda": {"enabled": False}}}
    release.apply(values, *EXAMPLE_WITHOUT_HOOKS)

    def admitted():
        return set(map(component, release.list("/api/v1", "pods")))

    wait_until(lambda: admitted() == {*SERVICES, "nats", "redis", "provision", "cli"}, "every pod")
    scaled = {"autoscaling": {"enabled": True}, "egress": []}
    values |= {"gateway": scaled, "chatAgent": scaled, "image": {"tag": "next"}}
    release.apply(values, *EXAMPLE_WITHOUT_HOOKS)
    assert len(release.list("/apis/autoscaling/v2", "horizontalpodautoscalers")) == 2


def test_a_pod_below_the_restricted_level_would_be_noticed(cluster):
    values = {"podSecurityContext": {"runAsUser": 0}, "decorator": {"keda": {"enabled": False}}}
    done = Release(cluster, "root").try_to_apply(values, *EXAMPLE_WITHOUT_HOOKS)
    assert "would violate PodSecurity" in done.stderr


@pytest.mark.skipif(not KEDA, reason="Set KEDA_CRD to the file of KEDA's ScaledObject definition.")
def test_keda_takes_every_field_of_the_scaled_object(cluster):
    done = helm("template", "sayso", CHART, "--values", EXAMPLE, "-s", "templates/autoscaling.yaml")
    scaled = yaml.safe_load(done.stdout)
    path = "/apis/keda.sh/v1alpha1/namespaces/default/scaledobjects?fieldValidation=Strict"
    misspelt = scaled | {"spec": scaled["spec"] | {"minReplicas": 1}}
    assert "unknown field" in cluster.api.post(path, json=misspelt).text
    assert cluster.create(path, scaled)["spec"] == scaled["spec"]
