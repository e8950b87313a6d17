"""The children's environment: our defaults, then the user's variables, then local addresses."""

import os
from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit

from sayso.dev.options import Model, Options
from sayso.dev.ports import LOOPBACK, Ports
from sayso.runtime import tracing

Environment = dict[str, str]

ISSUER = "sayso-dev"

_ACCOUNTS = ("AWS_", "BOTO_", "GEMINI_", "GOOGLE_", "OPENAI_", "SAYSO_GEMINI_")
_MODEL = (
    "SAYSO_MODEL_ID",
    "SAYSO_MODEL_API_KEY",
    "SAYSO_MODEL_GUARDRAIL",
    "SAYSO_MODEL_FALLBACKS",
    "SAYSO_MODEL_EXTRA_FIELDS",
    "SAYSO_DECORATOR_MODE",
)
_SERVERS = ("SAYSO_SOURCE_ADDRESS", "SAYSO_TICKET_JWKS_URL", *tracing.ENDPOINT_VARIABLES)


def _is_loopback(address: str) -> bool:
    try:
        host = urlsplit(address if "://" in address else f"//{address}").hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _users_own(inherited: Mapping[str, str]) -> Environment:
    """Settings are read as the services read them: in any case, and an empty one is not set."""
    user = {}
    for name, value in inherited.items():
        if not name.upper().startswith("SAYSO_"):
            user[name] = value
        # Settings for another NATS, such as its password, would lock us out of ours.
        elif value and not name.upper().startswith("SAYSO_NATS_"):
            user[name.upper()] = value
    return user


def remote_servers(inherited: Mapping[str, str]) -> list[str]:
    """The variables that name a server on another machine, which offline mode leaves out."""
    user = _users_own(inherited)
    return [name for name in _SERVERS if user.get(name) and not _is_loopback(user[name])]


def _offline(user: Environment, ports: Ports) -> Environment:
    left_out = (*_ACCOUNTS, *_MODEL, *remote_servers(user))
    kept = {name: value for name, value in user.items() if not name.upper().startswith(left_out)}
    return kept | {
        "SAYSO_MODEL": "bedrock",
        "SAYSO_MODEL_ENDPOINT": f"http://{LOOPBACK}:{ports.model}",
        "SAYSO_MODEL_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "stand-in",
        "AWS_SECRET_ACCESS_KEY": "stand-in",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def _proxy_exceptions(user: Environment) -> Environment:
    """A proxy cannot reach this machine's loopback, and must not see what is sent there."""
    lists = dict.fromkeys(["no_proxy", "NO_PROXY"], user.get("no_proxy") or user.get("NO_PROXY"))
    if "no_grpc_proxy" in user:  # gRPC then reads no other list.
        lists["no_grpc_proxy"] = user["no_grpc_proxy"]
    return {
        name: "*" if hosts == "*" else ",".join(filter(None, [hosts, LOOPBACK, "localhost"]))
        for name, hosts in lists.items()
    }


def shared_environment(
    options: Options, ports: Ports, secret: str, inherited: Mapping[str, str]
) -> Environment:
    user = _users_own(inherited)
    if options.model is Model.offline:
        user = _offline(user, ports)
    else:
        user["SAYSO_MODEL"] = options.model

    defaults = {
        "SAYSO_LOG_FORMAT": "console",
        "SAYSO_LOG_LEVEL": "debug",
        "SAYSO_DRAIN_TIMEOUT": "2",
        "SAYSO_TICKET_ISSUER": ISSUER,
    }
    if options.manifest is None:
        user.pop("SAYSO_TICKET_JWKS_URL", None)  # The demo signs with the secret.
        defaults["SAYSO_ATTACHMENTS"] = "true"
    if "SAYSO_TICKET_JWKS_URL" not in user:
        defaults["SAYSO_TICKET_SECRET"] = secret

    origins = [*options.origins, user.get("SAYSO_ALLOWED_ORIGINS")]
    if options.manifest is None:
        origins += [f"http://{host}:{ports.demo}" for host in (LOOPBACK, "localhost")]
    fixed = {
        "SAYSO_HOST": LOOPBACK,
        "SAYSO_NATS_URL": f"nats://{LOOPBACK}:{ports.nats}",
        "SAYSO_STREAM_REPLICAS": "1",
        "SAYSO_REDIS_URL": f"redis://{LOOPBACK}:{ports.redis}",
        "SAYSO_ALLOWED_ORIGINS": ",".join(filter(None, origins)),
        "PYTHONUNBUFFERED": "1",
    }
    if options.manifest:
        fixed["SAYSO_MANIFEST"] = str(options.manifest)
    return defaults | user | _proxy_exceptions(user) | fixed
