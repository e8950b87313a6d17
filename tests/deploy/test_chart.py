"""What the chart renders. test_cluster.py runs it."""

import base64
import re
import tomllib

import pytest
import yaml

from sayso.chat_agent.settings import AgentSettings
from sayso.contracts import subjects
from sayso.decorator.settings import DecoratorSettings
from sayso.gateway.settings import GatewaySettings
from sayso.manifest.loading import load_manifest
from sayso.messaging.streams import StreamSettings
from sayso.proposal_validator.settings import ValidatorSettings
from sayso.runtime.settings import BusSettings, ProcessSettings
from tests.deploy.account import store_limit
from tests.deploy.chart import CHART, COMPONENT, EXAMPLE, ROOT, Rendered, helm
from tests.support.stack import MANIFEST, SERVICES

SETTINGS = {
    "chat-agent": AgentSettings,
    "proposal-validator": ValidatorSettings,
    "decorator": DecoratorSettings,
    "gateway": GatewaySettings,
    "provision": StreamSettings,
}
OPERATORS = ("provision", "cli", "backup", "test")
TRIAL = {"trial": {"enabled": True}}
BACKUPS = {"backup": {"enabled": True, "claim": "backups"}}
LEAST = {
    "image": {"repository": "sayso"},
    "manifest": "{}",
    "nats": {"url": "nats://nats:4222"},
    "gateway": {
        "allowedOrigins": ["https://app.test"],
        "tickets": {"issuer": "app", "secret": "s"},
    },
}


@pytest.fixture(scope="module")
def example():
    return Rendered(BACKUPS, "--values", EXAMPLE)


@pytest.fixture(scope="module")
def production():
    nats = {"credentialsSecret": "creds", "caSecret": "ca", "clientCertificateSecret": "client"}
    return Rendered(
        LEAST
        | BACKUPS
        | {
            "nats": LEAST["nats"] | nats,
            "redis": {"urlSecret": "redis", "caSecret": "redis-ca"},
            "drainSeconds": 100,
            "chatAgent": {"autoscaling": {"enabled": True}},
            "proposalValidator": {"replicas": 5, "egress": []},
            "networkPolicy": {"metricsFrom": []},
            "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
        }
    )


def test_it_lints_and_has_the_packages_version():
    assert helm("lint", "--strict", CHART, "--values", EXAMPLE).returncode == 0
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version


def test_every_missing_value_is_named_at_once():
    values = {"ingress": {"enabled": True}, "decorator": {"keda": {"enabled": True}}}
    done = helm("template", CHART, values=values)
    assert re.findall(r"^- (?:exactly one of )?(\S+)", done.stderr, re.M) == [
        "decorator.keda.monitoringEndpoint",
        "gateway.tickets.jwksUrl",
        "gateway.allowedOrigins",
        "gateway.tickets.issuer",
        "image.repository",
        "ingress.host",
        "manifest",
        "nats.url",
    ]


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("decorator.replica=3", "replica"),
        ("chatAgent.keda.enabled=true", "keda"),
        ("gateway.replicas=many", "replicas"),
        ("env.SAYSO_MODEL_API_KEY.name=key", "SAYSO_MODEL_API_KEY"),
        ("decorator.keda.monitoringEndpoint=http://nats:8222", "monitoringEndpoint"),
        ("decorator.keda.minReplicas=21", "decorator.keda.minReplicas"),
        ("decorator.autoscaling.enabled=true", "decorator.autoscaling.enabled"),
        ("nats.url=nats://nats", "nats.trial.enabled"),
        ("redis.url=redis://redis", "redis.trial.enabled"),
        ("gateway.tickets.secret=tickets", "gateway.tickets.secret"),
        ("manifest=tools.json", "--set-file"),
        ("manifestPath=/etc/tools.json", "only one of manifest and manifestPath"),
        ("backup.enabled=true", "backup.claim"),
        ("probes.startup.period=1", "period"),
        ("nats.trial.storage=10GB", "nats.trial.storage"),
    ],
)
def test_a_wrong_value_is_named(setting, named):
    done = helm("template", CHART, "--values", EXAMPLE, "--set", setting)
    assert done.returncode == 1
    assert named in done.stderr


@pytest.mark.parametrize("name", SETTINGS)
def test_every_variable_is_a_setting_of_its_reader(example, production, name):
    classes = SETTINGS[name], BusSettings, ProcessSettings
    known = {f"SAYSO_{field.upper()}" for each in classes for field in each.model_fields}
    assert example.env(name).keys() | production.env(name).keys() <= known


def test_every_pod_is_locked_down(example):
    assert len(example.pods) == 11
    for name, pod in example.pods.items():
        assert pod["spec"]["enableServiceLinks"] is False
        assert pod["spec"]["automountServiceAccountToken"] is False
        assert pod["spec"]["securityContext"]["runAsNonRoot"]
        assert example.container(name)["securityContext"]["readOnlyRootFilesystem"]
    accounts = {example.pods[name]["spec"]["serviceAccountName"] for name in SERVICES}
    assert accounts == {f"sayso-{name}" for name in SERVICES}


@pytest.mark.parametrize("name", [*SERVICES, *OPERATORS])
def test_a_pod_gets_only_its_own_secrets(example, production, name):
    user = "operator" if name in OPERATORS else name
    assert example.env(name)["SAYSO_NATS_PASSWORD"]["secretKeyRef"]["key"] == user

    volumes = {each["name"]: each for each in production.pods[name]["spec"]["volumes"]}
    assert [i["key"] for i in volumes["nats-credentials"]["secret"]["items"]] == [f"{user}.creds"]
    assert production.env(name)["SAYSO_NATS_CREDENTIALS_FILE"].endswith(f"/{user}.creds")
    assert ("redis-ca" in volumes) == (name == "decorator")
    assert ("SAYSO_REDIS_URL" in production.env(name)) == (name == "decorator")
    assert ("SAYSO_TICKET_SECRET" in production.env(name)) == (name in ("gateway", "test"))
    assert ("backups" in volumes) == (name in ("cli", "backup"))


def test_a_services_variables_win_and_keep_their_form():
    key = {"secretKeyRef": {"name": "model", "key": "key"}}
    prompt = 'Say "yes": {{ .Values }}\n# and no more'
    own = {"SAYSO_LOG_LEVEL": "error", "SAYSO_SYSTEM_PROMPT": prompt, "SAYSO_MODEL_API_KEY": key}
    shared = {"SAYSO_LOG_LEVEL": "debug", "SAYSO_LOG_CONTENT": False, "A": 8_000_000_000, "B": 0.5}
    rendered = Rendered(LEAST | {"env": shared, "chatAgent": {"env": own}})
    as_text = shared | {"SAYSO_LOG_CONTENT": "false", "A": "8000000000", "B": "0.5"}
    assert rendered.env("chat-agent").items() >= (as_text | own).items()
    assert rendered.env("gateway").items() >= as_text.items()
    assert "SAYSO_MODEL_API_KEY" not in rendered.env("gateway")


def mounted_manifest(rendered, folder):
    path = folder / rendered.env("chat-agent")["SAYSO_MANIFEST"].rpartition("/")[2]
    files = rendered.all("ConfigMap")["manifest"]["binaryData"]
    path.write_bytes(base64.b64decode(files[path.name]))
    return load_manifest(path)


def test_the_examples_manifest_loads(example, tmp_path):
    assert [tool.name for tool in mounted_manifest(example, tmp_path).tools] == ["getCurrentUser"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_manifest_arrives_however_it_was_saved(tmp_path, encoding):
    saved = tmp_path / "tools.json"
    saved.write_text(MANIFEST.read_text(), encoding, newline="\r\n")
    rendered = Rendered(LEAST, "--set-file", f"manifest={saved}")
    assert mounted_manifest(rendered, tmp_path) == load_manifest(MANIFEST)


def test_a_new_manifest_rolls_only_its_readers():
    before, after = (Rendered(LEAST | {"manifest": text}).pods for text in ("{}", "{ }"))
    assert [n for n in SERVICES if before[n] != after[n]] == ["chat-agent", "proposal-validator"]


def hook(resource):
    annotations = resource["metadata"]["annotations"]
    return annotations["helm.sh/hook"].split(","), int(annotations.get("helm.sh/hook-weight", 0))


def test_a_manifest_is_checked_before_anything_changes_and_is_never_overwritten(production):
    stored, jobs = production.all("ConfigMap")["manifest"], production.all("Job")
    hooks = list(map(hook, (stored, jobs["check-manifest"], jobs["provision"])))
    assert all("pre-upgrade" in moments for moments, _ in hooks)
    assert [weight for _, weight in hooks] == [-2, -1, 0]
    assert production.env("check-manifest").keys() == {"SAYSO_MANIFEST"}

    other = Rendered(LEAST | {"manifest": "{ }"}).all("ConfigMap")["manifest"]
    assert stored["immutable"]
    assert stored["metadata"]["name"] != other["metadata"]["name"]


def test_a_manifest_that_is_too_large_for_a_config_map_comes_from_the_image():
    assert (
        "manifestPath" in helm("template", CHART, values=LEAST | {"manifest": "{ " * 10**6}).stderr
    )

    rendered = Rendered(LEAST | {"manifest": "", "manifestPath": "/etc/tools.json"})
    assert rendered.all("ConfigMap") == {}
    for name in ("chat-agent", "proposal-validator", "check-manifest"):
        assert rendered.env(name)["SAYSO_MANIFEST"] == "/etc/tools.json"
        assert rendered.pods[name]["spec"]["volumes"] == []


def test_a_trial_can_roll_on_a_node_with_two_cpus_and_4_gib():
    rendered = Rendered(LEAST | BACKUPS | {"nats": TRIAL, "redis": TRIAL})

    def requested(resource, unit):
        # While a service rolls, it has one pod more than its two.
        return sum(
            int(rendered.container(name)["resources"]["requests"][resource].removesuffix(unit))
            * (3 if name in SERVICES else 1)
            for name in rendered.pods.keys() - {"check-manifest"}
        )

    # On a single node, kubeadm's own pods take 950m and 240Mi.
    assert requested("cpu", "m") <= 2000 - 950
    assert requested("memory", "Mi") <= 3800 - 240


def test_only_a_trial_that_is_not_scaled_on_cpu_asks_for_less(production):
    scaled = {"autoscaling": {"enabled": True}}
    own = {"resources": {"requests": {"cpu": 2}}}
    trial = Rendered(LEAST | {"nats": TRIAL, "chatAgent": scaled, "decorator": own})
    usual, small = (
        [rendered.container(name)["resources"]["requests"]["cpu"] for name in SERVICES]
        for rendered in (production, trial)
    )
    assert usual == ["250m", "100m", "250m", "250m"]
    assert small == ["250m", "50m", 2, "50m"]


def test_the_timings_of_probes_are_values():
    gateway = Rendered(LEAST | {"probes": {"startup": {"periodSeconds": 5}}}).container("gateway")
    probe = {"httpGet": {"path": "/healthz", "port": "http"}, "failureThreshold": 120}
    assert gateway["startupProbe"] == probe | {"periodSeconds": 5}


def test_values_that_are_reused_from_a_chart_without_the_newer_ones_render():
    rendered = Rendered(LEAST | dict.fromkeys(("cli", "backup", "probes", "manifestPath")))
    assert rendered.pods.keys() == {*SERVICES, "check-manifest", "provision", "test"}
    assert rendered.container("gateway")["startupProbe"]["failureThreshold"] == 120


def test_grace_periods_outlast_the_drain(production):
    for name in SERVICES:
        stop = production.container(name).get("lifecycle", {}).get("preStop")
        pause = int(stop["exec"]["command"][1]) if stop else 0
        assert production.env(name)["SAYSO_DRAIN_TIMEOUT"] == "100"
        assert production.pods[name]["spec"]["terminationGracePeriodSeconds"] > 100 + pause


def test_provisioning_is_a_hook_unless_nats_is_in_the_release(example, production):
    moments, _ = hook(production.all("Job")["provision"])
    assert moments == ["pre-install", "pre-upgrade", "pre-rollback"]
    assert "annotations" not in example.all("Job")["provision"]["metadata"]


def test_keda_watches_the_decorators_consumer(example):
    spec = example.all("ScaledObject")["decorator"]["spec"]
    trigger = spec["triggers"][0]["metadata"]
    deployment, consumer = example.all("Deployment")["decorator"], subjects.DECORATOR
    assert spec["scaleTargetRef"]["name"] == deployment["metadata"]["name"]
    assert spec["minReplicaCount"] == 0
    assert (trigger["stream"], trigger["consumer"]) == (consumer.stream, consumer.name)
    assert trigger["lagThreshold"] == example.env("decorator")["SAYSO_DECORATOR_CONCURRENCY"]
    assert trigger["natsServerMonitoringEndpoint"] == "sayso-nats.default.svc:8222"


def test_an_upgrade_leaves_the_replicas_of_a_scaled_service_alone(example, production):
    assert "replicas" not in example.all("Deployment")["decorator"]["spec"]
    replicas = {name: d["spec"].get("replicas") for name, d in production.all("Deployment").items()}
    assert replicas == {
        "cli": None,
        "chat-agent": None,
        "proposal-validator": 5,
        "decorator": 2,
        "gateway": 2,
    }
    assert list(production.all("HorizontalPodAutoscaler")) == ["chat-agent"]


@pytest.mark.parametrize(
    ("storage", "size"), [(None, 10 * 2**30), ("1.5Ti", 1.5 * 2**40), ("500M", 5e8)]
)
def test_the_trial_nats_has_a_fixed_limit_within_its_volume(storage, size, tmp_path):
    trial = {"enabled": True} | ({"storage": storage} if storage else {})
    rendered = Rendered(LEAST | {"nats": {"trial": trial}})
    (tmp_path / "nats.conf").write_text(rendered.all("ConfigMap")["nats"]["data"]["nats.conf"])

    assert store_limit(tmp_path / "nats.conf") == int(size * 0.8)


def test_the_ingress_does_not_publish_metrics(example):
    (rule,) = example.all("Ingress")["gateway"]["spec"]["rules"]
    paths = [each["path"] for each in rule["http"]["paths"]]
    assert paths == ["/ws", "/ag-ui", "/sayso.js", "/sayso-query.js"]


def test_only_the_gateway_is_open_to_all(example, production):
    for rendered in (example, production):
        policies = rendered.all("NetworkPolicy").items()
        opened = [n for n, p in policies if any(not r.get("from") for r in p["spec"]["ingress"])]
        assert opened == ["gateway"]
    (redis,) = example.all("NetworkPolicy")["redis"]["spec"]["ingress"]
    assert redis["from"][0]["podSelector"]["matchLabels"][COMPONENT] == "decorator"


def test_only_the_scraper_reaches_the_gateways_metrics(example):
    port = int(example.env("gateway")["SAYSO_METRICS_PORT"])
    rules = example.all("NetworkPolicy")["gateway"]["spec"]["ingress"]
    [[scraper]] = [rule["from"] for rule in rules if {"port": port} in rule["ports"]]
    assert scraper["namespaceSelector"]["matchLabels"].popitem()[1] == "monitoring"
    assert all(rule["ports"] for rule in rules)


def test_helm_test_reaches_a_gateway_that_is_open_to_few():
    proxy = {"podSelector": {"matchLabels": {COMPONENT: "proxy"}}}
    policies = Rendered(LEAST | {"networkPolicy": {"gatewayFrom": [proxy]}}).all("NetworkPolicy")
    peers = policies["gateway"]["spec"]["ingress"][-1]["from"]
    assert [peer["podSelector"]["matchLabels"][COMPONENT] for peer in peers] == ["proxy", "test"]


def test_egress_is_limited_only_where_rules_are_given(production):
    policies = production.all("NetworkPolicy").items()
    limited = [name for name, policy in policies if "Egress" in policy["spec"]["policyTypes"]]
    assert limited == ["proposal-validator"]


def test_the_service_monitor_finds_every_service(production):
    monitor = production.all("ServiceMonitor")["metrics"]
    assert monitor["metadata"]["labels"]["release"] == "prometheus"
    wanted = monitor["spec"]["selector"]["matchLabels"]
    for name in SERVICES:
        service = production.all("Service")[name]
        assert service["metadata"]["labels"].items() >= wanted.items()
        targets = {port["name"]: port["targetPort"] for port in service["spec"]["ports"]}
        ports = {
            each["name"]: each["containerPort"] for each in production.container(name)["ports"]
        }
        scraped = ports[targets[monitor["spec"]["endpoints"][0]["port"]]]
        assert scraped == int(production.env(name).get("SAYSO_METRICS_PORT", 8080))


@pytest.mark.parametrize("release", ["1.2", "a" * 53])
def test_any_release_name_gives_valid_names(release):
    for each in Rendered({}, "--values", EXAMPLE, release=release).objects:
        assert re.fullmatch(r"[a-z][a-z0-9-]{0,61}[a-z0-9]", each["metadata"]["name"])


def test_the_values_in_the_docs_render():
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/deploy.md").read_text(), re.S)
    trial, *changes = (each for each in map(yaml.safe_load, blocks) if "kind" not in each)
    assert len(changes) == 3
    for change in ({}, *changes):
        rendered = Rendered(trial | change, "--set-file", f"manifest={MANIFEST}")
        assert rendered.pods.keys() > set(SERVICES)


def test_the_gateway_gets_the_agents_limit_on_the_store():
    rendered = Rendered(LEAST | {"chatAgent": {"env": {"SAYSO_STORE_SOFT_LIMIT": "2GiB"}}})
    assert rendered.env("gateway")["SAYSO_STORE_SOFT_LIMIT"] == "2GiB"
