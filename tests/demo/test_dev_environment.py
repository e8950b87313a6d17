"""What `sayso dev` makes of its flags and of the user's variables."""

from pathlib import Path

import pytest

from sayso.contracts.base import SaysoError
from sayso.dev.data_dir import default_data_dir
from sayso.dev.environment import shared_environment
from sayso.dev.options import Model, Options, origin_of
from sayso.dev.ports import Ports

PORTS = Ports(*range(9000, 9009))
ACCOUNTS = dict.fromkeys(
    [
        "AWS_ACCESS_KEY_ID",
        "AWS_BEARER_TOKEN_BEDROCK",
        "AWS_ENDPOINT_URL",
        "AWS_PROFILE",
        "GEMINI_API_KEY",
        "GOOGLE_APPLICATION_CREDENTIALS",
        "OPENAI_API_KEY",
        "SAYSO_GEMINI_API_KEY",
        "SAYSO_MODEL_API_KEY",
        "SAYSO_MODEL_ENDPOINT",
        "SAYSO_MODEL_EXTRA_FIELDS",
        "SAYSO_MODEL_FALLBACKS",
        "SAYSO_MODEL_ID",
    ],
    "the user's",
)


def environment(user, model=Model.offline, manifest=None):
    origins = ("http://localhost:5173",) if manifest else ()
    return shared_environment(Options(9000, Path(), model, manifest, origins), PORTS, "made", user)


def test_offline_uses_none_of_the_users_accounts():
    assert "the user's" not in environment(ACCOUNTS).values()


def test_a_real_model_gets_them_all():
    assert environment(ACCOUNTS, Model.gemini).items() > ACCOUNTS.items()
    assert environment({"SAYSO_MODEL": "openai"}, Model.gemini)["SAYSO_MODEL"] == "gemini"


@pytest.mark.parametrize(
    ("name", "address", "kept"),
    [
        ("SAYSO_SOURCE_ADDRESS", "localhost:50051", True),
        ("SAYSO_SOURCE_ADDRESS", "[::1]:50051", True),
        ("SAYSO_SOURCE_ADDRESS", "plans.invalid:443", False),
        ("SAYSO_TICKET_JWKS_URL", "http://127.0.0.1:3000/jwks", True),
        ("SAYSO_TICKET_JWKS_URL", "https://localhost.invalid/jwks", False),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "http://traces.invalid:4318", False),
    ],
)
def test_offline_keeps_only_servers_on_this_machine(name, address, kept):
    assert (name in environment({name: address}, manifest=Path("tools.json"))) is kept


def test_the_users_settings_replace_defaults_but_not_the_wiring():
    chosen = {"SAYSO_MAX_STEPS": "3", "SAYSO_LOG_FORMAT": "json", "SAYSO_TICKET_SECRET": "mine"}
    wiring = {"SAYSO_HOST": "0.0.0.0", "SAYSO_NATS_URL": "elsewhere", "SAYSO_NATS_USER": "me"}
    result = environment(chosen | wiring)
    assert result.items() > chosen.items()
    assert not result.items() & wiring.items()


def test_a_setting_in_lower_case_is_the_same_setting():
    user = {"sayso_nats_user": "me", "sayso_source_address": "plans.invalid:443"}
    assert not {*user.values()} & {*environment(user).values()}
    assert environment({"sayso_log_format": "json"})["SAYSO_LOG_FORMAT"] == "json"


def test_the_gateway_gets_one_kind_of_key():
    jwks = {"SAYSO_TICKET_JWKS_URL": "http://localhost:3000/jwks"}
    assert "SAYSO_TICKET_SECRET" not in environment(jwks, manifest=Path("tools.json"))
    assert "SAYSO_TICKET_JWKS_URL" not in environment(jwks)
    assert environment({"SAYSO_TICKET_SECRET": ""})["SAYSO_TICKET_SECRET"] == "made"


def test_loopback_bypasses_a_proxy():
    assert environment({"NO_PROXY": "intranet"})["no_proxy"] == "intranet,127.0.0.1,localhost"
    assert environment({"no_proxy": "*"})["NO_PROXY"] == "*"
    own_list = environment({"no_proxy": "intranet", "no_grpc_proxy": "plans"})["no_grpc_proxy"]
    assert own_list == "plans,127.0.0.1,localhost"


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        ("http://localhost:5173/", "http://localhost:5173"),
        ("HTTP://LocalHost:5173/app?tab=1", "http://localhost:5173"),
        ("https://app.example.com:443", "https://app.example.com"),
        ("http://[::1]:3000", "http://[::1]:3000"),
    ],
)
def test_an_address_becomes_the_origin_that_a_browser_sends(given, origin):
    assert origin_of(given) == origin


@pytest.mark.parametrize("given", ["localhost:5173", "*", "https://*.example.com", "file:///a", ""])
def test_what_is_not_one_site_is_refused(given):
    with pytest.raises(SaysoError, match="such as http://localhost:5173"):
        origin_of(given)


def test_each_apps_secret_is_kept_apart_and_out_of_its_dev_servers_reach(tmp_path, monkeypatch):
    def default_in(app):
        app.mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(app)
        return default_data_dir(Path("tools.json")).resolve()

    shop, blog = tmp_path / "shop/web", tmp_path / "blog/web"
    assert default_in(shop) == default_in(shop) != default_in(blog)
    assert not default_in(shop).is_relative_to(shop)
