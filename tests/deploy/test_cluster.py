"""`make test-cluster`: the chart and the image on a real kubelet, with a stand-in for the model."""

import base64
import json
import secrets
import time
from asyncio import to_thread
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx2
import pytest

from sayso.contracts import subjects
from sayso.contracts.people import User
from sayso.demo import sample
from sayso.messaging.bus import connect
from sayso.operations.doctor.conversation import USER as DOCTOR
from sayso.runtime.settings import BusSettings
from sayso.testing import Call, Reply
from tests.chaos import checker, users
from tests.chaos.demo_app import DemoApp
from tests.chaos.run import settled
from tests.compatibility.release import RELEASE
from tests.deploy import node
from tests.deploy.account import USERS, account_server, password
from tests.deploy.certificates import write_certificate
from tests.deploy.chart import COMPONENT, ROOT
from tests.deploy.cluster import HOST, Cluster, control_plane
from tests.deploy.release import Release
from tests.deploy.traffic import running_traffic
from tests.support.servers import NatsServer, free_port, wait_until
from tests.support.stack import ISSUER, ORIGIN, SECRET, Model, ticket
from tests.support.tab import open_tab

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(5400)]

PATIENCE = 900
WAIT = ("--wait", "--wait-for-jobs", "--timeout", f"{PATIENCE}s")
SERVERS = {name: f"localhost/stand-in/{name}" for name in ("nats", "redis")}
LARGE_MANIFEST = ROOT / "build/github.manifest.json"
# Under emulation a service needs half a minute of CPU to start, and stalls while others do.
SLOW_PROBES = {
    "startup": {"periodSeconds": 3, "failureThreshold": 300},
    "readiness": {"timeoutSeconds": 20},
    "liveness": {"timeoutSeconds": 60},
}


@dataclass
class World:
    cluster: Cluster
    model: Model
    demo: DemoApp
    own_nats: NatsServer
    ports: dict
    """On loopback, for each component that a test can publish."""

    @property
    def gateway(self):
        return f"ws://127.0.0.1:{self.ports['gateway']}/ws"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    tls = tmp_path_factory.mktemp("own-nats")
    certificate, key = write_certificate(tls, HOST)
    mutual_tls = ["--tlsverify", "--tlscacert", certificate, "--tlscert", certificate]
    ports = {"gateway": free_port(), "nats": free_port()}
    with ExitStack() as running:
        cluster = running.enter_context(control_plane(folder))
        model = running.enter_context(Model())
        demo = running.enter_context(DemoApp(folder))
        nats = running.enter_context(account_server(tls, *mutual_tls, "--tlskey", key))
        images = [
            *(node.tagged(image, "local") for image in SERVERS.values()),
            "localhost/sayso:released",
            node.tagged("localhost/sayso", "today", {"/etc/tools.json": LARGE_MANIFEST}),
        ]
        guest = node.running_node(
            cluster,
            folder,
            images=images,
            reaches=[httpx2.URL(model.url).port, demo.grpc_port, nats.port],
            publishes=ports.values(),
        )
        running.enter_context(guest)
        yield World(cluster, model, demo, nats, ports)


@contextmanager
def new_release(world, namespace):
    """Yields a release that is not yet installed, and values that all tests share."""
    release = Release(world.cluster, namespace)
    release.add_secret("tickets", {"secret": SECRET})
    for name, target in {"gateway": 8080, "nats": 4222}.items():
        published = {
            "selector": {COMPONENT: name},
            "externalIPs": [node.ADDRESS],
            "ports": [{"port": world.ports[name], "targetPort": target}],
        }
        release.create("services", f"published-{name}", spec=published)
    model = world.model.env | {"SAYSO_MODEL_ENDPOINT": world.model.url.replace("127.0.0.1", HOST)}
    source = {"SAYSO_SOURCE_ADDRESS": f"{HOST}:{world.demo.grpc_port}"}
    values = {
        "image": {"repository": "localhost/sayso", "tag": "today", "pullPolicy": "Never"},
        "chatAgent": {"replicas": 1, "env": model | {"SAYSO_VERDICT_TIMEOUT": PATIENCE}},
        "proposalValidator": {"replicas": 1},
        "decorator": {"replicas": 0, "env": source | {"SAYSO_BOOKS": sample.BOOK.id}},
        "gateway": {
            "replicas": 1,
            "allowedOrigins": [ORIGIN],
            "tickets": {"issuer": ISSUER, "secret": "tickets"},
        },
    }
    try:
        yield release, values
    finally:
        # The node has room for one release.
        release.kubectl("delete", "namespace", namespace, "--wait=false")


def script(request):
    """The doctor gets one read, and everyone else what the chaos run's users do."""
    if "test of the installation" in request.text:
        return Reply(Call("getCurrentUser")) if request.starts_turn else Reply("Done.")
    return users.script(request)


def cli(release, *arguments):
    return release.kubectl("exec", "deploy/sayso-cli", "--", "sayso", *arguments)


def replace_pods(release, name):
    release.kubectl("delete", "pod", "--selector", f"{COMPONENT}={name}")
    wait_until(lambda: is_ready(release, name), f"a new pod of {name}", PATIENCE)


def is_ready(release, name, replicas=1):
    pods = release.pods(name)
    statuses = [status for pod in pods for status in pod["status"].get("containerStatuses", ())]
    return len(pods) == sum(status["ready"] for status in statuses) == replicas


def refuse_a_bad_manifest(release, values):
    before = release.generations()
    typo = values["manifest"].replace('"risk": "write"', '"risk": "wirte"')
    refused = release.try_to_apply(values | {"manifest": typo}, *WAIT)
    assert refused.returncode == 1
    assert "risk must be" in refused.stdout + refused.stderr, refused.stderr
    assert release.generations() == before
    replace_pods(release, "proposal-validator")


def rotate_secrets(release):
    """The users' tickets stay signed with the old secret."""
    changes = {
        "tickets": {"secret": secrets.token_hex(32), "previous": SECRET},
        "sayso-nats": {"gateway": secrets.token_hex(16)},
    }
    for name, data in changes.items():
        release.kubectl("patch", "secret", name, "--patch", json.dumps({"stringData": data}))
    release.kubectl("rollout", "restart", "statefulset/sayso-nats", "deploy/sayso-gateway")
    release.kubectl("rollout", "status", "deploy/sayso-gateway")
    wait_until(lambda: is_ready(release, "gateway"), "the old gateway to go", PATIENCE)


def scale_the_decorator(release):
    others = {name: release.pods(name)[0]["metadata"]["uid"] for name in ("chat-agent", "gateway")}
    release.kubectl("scale", "deploy/sayso-decorator", "--replicas=3")
    wait_until(lambda: is_ready(release, "decorator", 3), "three decorators", PATIENCE)
    assert others == {name: release.pods(name)[0]["metadata"]["uid"] for name in others}


def run_helm_test(release):
    tested = release.helm("test", "sayso", "--logs", "--timeout", f"{PATIENCE}s")
    assert tested.returncode == 0, tested.stdout + tested.stderr
    assert "it became a card, and the turn completed" in tested.stdout


def back_up(release):
    release.kubectl("create", "job", "backup-now", "--from=cronjob/sayso-backup")
    release.kubectl("wait", "job/backup-now", "--for=condition=complete", f"--timeout={PATIENCE}s")


def lose_the_disk_and_restore(release):
    release.kubectl("exec", "sayso-nats-0", "--", "rm", "-r", "/data/jetstream")
    release.kubectl("scale", "deploy/sayso-chat-agent", "--replicas=0")
    replace_pods(release, "nats")
    wait_until(lambda: not release.pods("chat-agent"), "the chat-agent to stop", PATIENCE)
    assert "SAYSO_LOG: created" in cli(release, "provision", "--wait", "120")
    assert "Restored" in cli(release, "restore", "/backups")
    release.kubectl("scale", "deploy/sayso-chat-agent", "--replicas=1")
    for name in ("chat-agent", "gateway"):
        wait_until(lambda name=name: is_ready(release, name), name, PATIENCE)


def check_who_gets_metrics(release, world):
    public = httpx2.get(f"http://127.0.0.1:{world.ports['gateway']}/metrics", trust_env=False)
    assert public.status_code == 404
    scrape = "from urllib.request import urlopen; print(urlopen('{}').read())"
    for name, metric in {"gateway": "sayso_sockets", "chat-agent": "sayso_turns_total"}.items():
        program = scrape.format(f"http://sayso-{name}:9090/metrics")
        assert metric in release.kubectl("exec", "deploy/sayso-cli", "--", "python3", "-c", program)


def operator_of(release, world):
    secret = world.cluster.get(f"/api/v1/namespaces/{release.namespace}/secrets/sayso-nats")
    return BusSettings(
        nats_url=f"nats://127.0.0.1:{world.ports['nats']}",
        nats_user="operator",
        nats_password=base64.b64decode(secret["data"]["operator"]).decode(),
    )


async def test_a_trial_loses_nothing_from_the_released_version_on(world):
    world.model.play(script)
    with new_release(world, "trial") as (release, values):
        node.add_volumes(world.cluster, release.namespace, "data-sayso-nats-0", "backups")
        space = {"requests": {"storage": "1Gi"}}
        claim = {"accessModes": ["ReadWriteOnce"], "resources": space}
        release.create("persistentvolumeclaims", "backups", spec=claim)
        values["manifest"] = (RELEASE / "manifests/plan-review.json").read_text()
        for name, image in SERVERS.items():
            values[name] = {"trial": {"enabled": True, "image": f"{image}:local"}}
        values["nats"]["trial"]["storage"] = "1Gi"
        released = values | {"image": values["image"] | {"tag": "released"}}
        values |= {"probes": SLOW_PROBES, "backup": {"enabled": True, "claim": "backups"}}
        values["manifest"] = values["manifest"].replace("Get the name", "Fetch the name")
        release.apply(released, *WAIT, chart=RELEASE / "deploy/helm/sayso")

        async with running_traffic(world.gateway, world.demo) as traffic:
            patient = traffic.new_user()
            [waiting] = await patient.cards()
            steps = {
                "upgrade": lambda: release.apply(values, *WAIT),
                "bad manifest": lambda: refuse_a_bad_manifest(release, values),
                "NATS pod deleted": lambda: replace_pods(release, "nats"),
                "secrets rotated": lambda: rotate_secrets(release),
                "decorator from 0 to 3": lambda: scale_the_decorator(release),
                "helm test": lambda: run_helm_test(release),
                "backup": lambda: back_up(release),
            }
            await traffic.goes_on()
            for name, step in steps.items():
                started = time.monotonic()
                await to_thread(step)
                await traffic.goes_on()
                print(
                    f"\n{name}: {time.monotonic() - started:.0f} s, {traffic.cycles} cycles so far"
                )
            await patient.finish(waiting.turn)
            assert patient.tab.seen("call.closed", call=waiting.call, status="ok")
            tab, key = patient.tab, patient.tab.seen("call.released").idempotency_key

        traffic.evidence.bystanders.add(User(issuer=ISSUER, subject=DOCTOR).owner)
        evidence = await settled(operator_of(release, world), traffic.evidence, 120)
        print(json.dumps(checker.outcomes(evidence), indent=2))
        assert checker.violations(evidence) == {}
        assert world.model.refusals == []

        assert tab.address.conversation in cli(release, "conversations", "list")
        check_who_gets_metrics(release, world)

        # The card was still waiting when the backup was made.
        lose_the_disk_and_restore(release)
        async with open_tab(
            world.gateway, tab.address.conversation, ticket=ticket(tab.subject)
        ) as reopened:
            card = await reopened.event("call.validated")
            assert (await reopened.approve(card))["grant"]["idempotency_key"] == key
            await reopened.command("report", call=card["call"], status="ok", body={"id": 1})
            assert await reopened.answer(card["turn"])


async def test_a_whole_api_on_your_own_nats_with_a_failed_upgrade_and_a_rollback(world):
    folder = world.own_nats.log_file.parent
    tls = {name: (folder / name).read_text() for name in ("tls.crt", "tls.key")}
    operator = BusSettings(
        nats_url=f"tls://127.0.0.1:{world.own_nats.port}",
        nats_user="operator",
        nats_password=password("operator"),
        nats_ca_file=folder / "tls.crt",
        nats_cert_file=folder / "tls.crt",
        nats_key_file=folder / "tls.key",
    )

    async def days_of_events():
        async with connect(operator, "operator") as bus:
            return (await bus.js.stream_info(subjects.EVENT_STREAM)).config.max_age / 86_400

    with new_release(world, "own") as (release, values):
        release.add_secret("passwords", {user: password(user) for user in USERS})
        release.add_secret("authority", {"ca.crt": tls["tls.crt"]})
        release.add_secret("client", tls)
        values |= {"manifestPath": "/etc/tools.json", "probes": SLOW_PROBES}
        values["nats"] = {
            "url": f"tls://{HOST}:{world.own_nats.port}",
            "passwordsSecret": "passwords",
            "caSecret": "authority",
            "clientCertificateSecret": "client",
        }
        release.apply(values, *WAIT)
        assert LARGE_MANIFEST.stat().st_size > 2**21

        world.model.play([Call("usersGetAuthenticated"), "You are signed in."])
        async with open_tab(world.gateway) as tab:
            card = await tab.card("Who am I?")
            await tab.run(card, {"login": "sample-user"})
            assert await tab.answer(card["turn"]) == "You are signed in."

        before = release.generations()
        impossible = {"provision": {"env": {"SAYSO_EVENT_MAX_BYTES": 10**15}}, "drainSeconds": 9}
        refused = release.try_to_apply(values | impossible, *WAIT)
        assert "NATS refused stream" in refused.stdout + refused.stderr
        assert release.generations() == before

        release.apply(values | {"provision": {"env": {"SAYSO_EVENT_RETENTION_DAYS": 30}}}, *WAIT)
        assert await days_of_events() == 30
        rolled_back = release.helm("rollback", "sayso", "1", *WAIT)
        assert rolled_back.returncode == 0, rolled_back.stderr
        assert await days_of_events() == 7
