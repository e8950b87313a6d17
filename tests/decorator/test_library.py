"""Plans and books through real gRPC and Redis."""

import asyncio
import ipaddress
from datetime import UTC, datetime, timedelta

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sayso.decorator.settings import DecoratorSettings
from sayso.decorator.sources import cache
from sayso.decorator.sources.library import open_library
from tests.eval.plan_server import serving
from tests.eval.scoring import CONTEXT
from tests.support.servers import RedisServer

PLAN_KEY = "sayso:v1:plan:harbor"


@pytest.fixture
def worker(source, redis_url, redis):
    def opened(**changes):
        settings = {"source_address": source.address, "books": "cbc", "redis_url": redis_url}
        return open_library(DecoratorSettings(**{"source_timeout": 30} | settings | changes))

    return opened


async def test_workers_fetch_each_key_once_however_many_answers_arrive(worker, source, redis):
    async with worker() as one, worker() as other:
        scopes = await asyncio.gather(*(library.scope(CONTEXT) for library in [one, other] * 25))

    assert all(scope.plan and scope.catalog.default for scope in scopes)
    assert source.fetches == {"harbor": 1, "cbc": 1}
    assert 3500 < redis.ttl(PLAN_KEY) <= 3600


@pytest.mark.parametrize("changes", [{}, {"redis_url": None}], ids=["redis", "no redis"])
async def test_an_index_is_built_once(worker, changes, monkeypatch):
    monkeypatch.setattr(cache, "TRUSTED_SECONDS", 0)
    async with worker(**changes) as library:
        first, second = await library.scope(CONTEXT), await library.scope(CONTEXT)

    assert first.catalog.default is not None
    assert first.catalog.default is second.catalog.default


async def test_a_copy_that_was_just_checked_needs_no_redis(worker, redis, monkeypatch):
    monkeypatch.setattr(cache, "TRUSTED_SECONDS", 60)
    async with worker() as library:
        first = await library.scope(CONTEXT)
        redis.flushall()
        assert (await library.scope(CONTEXT)).plan is first.plan

    assert not redis.exists(PLAN_KEY)


async def test_dropping_the_key_reaches_every_worker(worker, source, redis, monkeypatch):
    monkeypatch.setattr(cache, "TRUSTED_SECONDS", 0)
    async with worker() as one, worker() as other:
        for library in one, other:
            await library.scope(CONTEXT)
        source.plans["harbor"].pages.add(file_id="4", page_number=1, sheet_id="L1.0")
        assert "L1.0" not in (await one.scope(CONTEXT)).plan.sheets

        redis.delete(PLAN_KEY)

        for library in one, other:
            assert "L1.0" in (await library.scope(CONTEXT)).plan.sheets
    assert source.fetches["harbor"] == 2


async def test_a_damaged_entry_is_fetched_again(worker, redis):
    redis.hset(PLAN_KEY, mapping={"json": "{", "stamp": "x"})
    async with worker() as library:
        assert (await library.scope(CONTEXT)).plan.id == "harbor"


@pytest.mark.parametrize("fault", ["kill", "freeze"])
async def test_without_redis_the_source_answers(worker, source, tmp_path, fault):
    with RedisServer(tmp_path) as server:
        getattr(server, fault)()
        async with worker(redis_url=server.url) as library:
            scopes = [await library.scope(CONTEXT) for _ in range(2)]

    assert all(scope.plan and scope.catalog.default for scope in scopes)
    assert source.fetches == {"harbor": 1, "cbc": 1}


async def test_with_the_source_stalled_what_is_cached_is_linked(worker, source, redis, by_rules):
    async with worker() as library:
        await library.scope(CONTEXT)
    redis.delete(PLAN_KEY)
    source.answering.clear()
    async with worker(source_timeout=0.2) as library:
        decoration = by_rules("Sheet E1.0 fails Section 1013.4.", await library.scope(CONTEXT))

    assert [link.span.text for link in decoration.links] == ["Section 1013.4"]
    assert [(u.span.text, u.reason) for u in decoration.unresolved] == [
        ("Sheet E1.0", "unavailable")
    ]


async def test_no_other_book_stands_in_for_a_missing_default(worker, source, by_rules):
    del source.books["cbc"]
    async with worker(books="cbc,cbc25") as library:
        scope = await library.scope(CONTEXT)

    assert by_rules("Section 705.8\n\nCBC 705.8", scope).links == ()
    assert len(by_rules("2025 CBC 705.8", scope).links) == 1


async def test_a_plan_can_name_its_own_books(worker, source):
    source.plans["harbor"].books.extend(["irc", "ibc"])
    async with worker() as library:
        scope = await library.scope(CONTEXT)

    assert [index.book.id for index in scope.catalog.books] == ["irc", "ibc"]


def self_signed():
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=plans"), datetime.now(UTC)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
        )
        .add_extension(address, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return private, certificate.public_bytes(pem)


async def test_the_token_goes_only_to_a_service_whose_certificate_is_trusted(tmp_path):
    key, certificate = self_signed()
    (tmp_path / "ca.pem").write_bytes(certificate)
    async with serving(grpc.ssl_server_credentials([(key, certificate)])) as source:
        common = {"source_address": source.address, "source_token": "s3", "source_timeout": 30}
        async with open_library(DecoratorSettings(**common, source_tls=True)) as library:
            assert (await library.scope(CONTEXT)).plan is None
        assert source.authorizations == set()

        trusting = DecoratorSettings(**common, source_ca_file=tmp_path / "ca.pem")
        async with open_library(trusting) as library:
            assert (await library.scope(CONTEXT)).plan.id == "harbor"
        assert source.authorizations == {"Bearer s3"}
