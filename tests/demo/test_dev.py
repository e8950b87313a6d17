"""`sayso dev`, with all its real children."""

import signal
import socket
import stat

import httpx2
import psutil
import pytest

from sayso.demo import files
from tests.demo.dev_process import Dev, is_alive
from tests.support.servers import wait_until

pytestmark = pytest.mark.slow

THE_USERS_OWN = "the-users-own-credential"
OWN_APP = ["--manifest", files.manifest(), "--allow-origin", "http://localhost:5173"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dev")


@pytest.fixture(scope="module")
def dev(folder):
    names = ["AWS_SECRET_ACCESS_KEY", "AWS_BEARER_TOKEN_BEDROCK", "SAYSO_GEMINI_API_KEY"]
    with Dev(folder, env=dict.fromkeys(names, THE_USERS_OWN) | {"SAYSO_MAX_STEPS": "7"}) as dev:
        yield dev


def test_it_prints_the_address_and_says_what_the_model_is(dev):
    assert f"The demo is ready at {dev.url}/" in dev.log
    assert "not a language model" in dev.log
    page = httpx2.get(dev.url, timeout=60)
    assert page.headers["content-security-policy"].startswith("default-src 'none'")


def test_every_socket_is_on_loopback(dev):
    sockets = [each for child in dev.descendants for each in child.net_connections()]
    assert sum(each.status == psutil.CONN_LISTEN for each in sockets) == 9
    hosts = {address.ip for each in sockets for address in (each.laddr, each.raddr) if address}
    assert hosts <= {"127.0.0.1", "::ffff:127.0.0.1"}


def test_children_get_the_users_settings_but_not_their_credentials(dev):
    for service in ["chat-agent", "decorator"]:
        environment = dev.process(service).environ()
        assert environment["SAYSO_MAX_STEPS"] == "7"
        assert THE_USERS_OWN not in environment.values()


def test_the_secret_is_private(dev, folder):
    secret = folder / "data/ticket-secret"
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert secret.read_text() not in dev.log


def test_a_second_run_cannot_take_the_same_data(dev, folder):
    (line,) = Dev(folder).failure().splitlines()
    assert line.endswith("Stop it, or pass another --data-dir.")


def test_children_that_die_are_restarted(dev):
    victims = {"nats": "nats-server", "redis": "redis-server", "gateway": "gateway"}
    for process in [dev.process(word) for word in victims.values()]:
        process.kill()
    for name in victims:
        dev.wait_for_log(f"{name} is back.")
    port = dev.process("gateway").environ()["SAYSO_PORT"]
    assert httpx2.get(f"http://127.0.0.1:{port}/readyz", timeout=60).status_code == 200


def test_sigterm_leaves_nothing_behind(dev):
    started = dev.descendants
    assert dev.terminate() == 0
    assert not any(map(is_alive, started))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_other_signals_leave_nothing_behind_even_during_start_up(tmp_path, how):
    dev = Dev(tmp_path).start()
    try:
        wait_until(lambda: len(dev.descendants) > 4, "some children")
        started = dev.descendants
        dev.child.send_signal(how)
        assert dev.child.wait(60) == (0 if how == signal.SIGINT else -how)
    finally:
        dev.kill()
    wait_until(lambda: not any(map(is_alive, started)), "every child to end")
    assert "Traceback" not in dev.log


def test_a_child_that_cannot_start_stops_everything_with_its_message(tmp_path):
    output = Dev(tmp_path, *OWN_APP, env={"SAYSO_MAX_STEPS": "many"}).failure()
    assert "chat-agent could not start" in output
    assert output.count("SAYSO_MAX_STEPS") == 1
    commands = [each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline"])]
    assert not any(str(tmp_path / "data") in command for command in commands)


def test_a_bad_manifest_is_named_with_its_tool_and_cause(tmp_path):
    manifest = tmp_path / "tools.json"
    manifest.write_text('{"tools": [{"name": "ping", "description": "Ping.", "risk": "mild"}]}')
    output = Dev(tmp_path, "--manifest", manifest, "--allow-origin", "http://localhost").failure()
    assert all(word in output for word in ["tools.json", "ping", "risk"])


def test_a_manifest_needs_an_origin(tmp_path):
    (line,) = Dev(tmp_path, "--manifest", files.manifest()).failure().splitlines()
    assert "--allow-origin http://localhost:5173" in line


def test_the_stand_in_follows_a_script_in_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("raise ImportError('This is my script.')")
    monkeypatch.chdir(tmp_path)
    assert "This is my script." in Dev(tmp_path, *OWN_APP, "--script", "mine:script").failure()


def test_a_script_is_not_for_a_real_model(tmp_path):
    (line,) = Dev(tmp_path, "--script", "mine:script", "--model", "gemini").failure().splitlines()
    assert "--script is for the offline stand-in" in line


def test_a_taken_port_gets_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        output = Dev(tmp_path, port=port).failure()
    assert output == f"sayso: Port {port} is taken. Pass another with --port.\n"


def test_a_data_dir_that_is_a_file_gets_one_line(tmp_path):
    (tmp_path / "data").touch()
    (line,) = Dev(tmp_path).failure().splitlines()
    assert line.endswith("Not a directory. Pass another --data-dir.")


def test_a_missing_program_gets_one_line(tmp_path):
    (line,) = Dev(tmp_path, env={"PATH": str(tmp_path)}).failure().splitlines()
    assert "-server is not on PATH. Install it, for example with `" in line
