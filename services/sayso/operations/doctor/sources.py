"""Checks where the decorator gets its plans and books, through the decorator's own clients."""

from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from redis.exceptions import AuthenticationError, RedisError, ResponseError

from sayso.contracts.base import SaysoError
from sayso.decorator.settings import DecoratorSettings
from sayso.decorator.sources import plan_service
from sayso.decorator.sources.cache import open_shared_cache
from sayso.decorator.sources.files import Folder
from sayso.decorator.sources.library import Source
from sayso.operations.doctor.findings import Finding, is_set
from sayso.operations.terminal import count
from sayso.runtime.settings import load

_PROBE = "sayso-doctor"
_CREDENTIAL = "Check SAYSO_SOURCE_TOKEN."
_ADVICE = {
    "UNAVAILABLE": "Check SAYSO_SOURCE_ADDRESS, SAYSO_SOURCE_TLS and SAYSO_SOURCE_CA_FILE.",
    "UNAUTHENTICATED": _CREDENTIAL,
    "PERMISSION_DENIED": _CREDENTIAL,
    "UNIMPLEMENTED": "The server at SAYSO_SOURCE_ADDRESS must implement PlanService.",
    "DEADLINE_EXCEEDED": "Check the network, or raise SAYSO_SOURCE_TIMEOUT.",
    "NOT_FOUND": "Check the id.",
}


async def check_redis() -> AsyncIterator[Finding]:
    if not (is_set("SAYSO_REDIS_URL") and (url := load(DecoratorSettings).redis_url)):
        yield Finding("skip", "SAYSO_REDIS_URL is not set, so each decorator has its own cache.")
        return
    key = f"sayso:v1:{_PROBE}"
    try:
        async with open_shared_cache(url, 1, 1) as cache, cache.fetching(key):
            await cache.write(key, b"{}", b"")
            await cache.read(key)
    except AuthenticationError:
        yield Finding("fail", "Redis refused the user or the password in SAYSO_REDIS_URL.")
    except ResponseError as error:
        yield Finding("fail", f"Redis refused ({error}). It must let us read and write `sayso:*`.")
    except RedisError as error:
        yield Finding("fail", f"Cannot reach Redis ({error}). Check SAYSO_REDIS_URL.")
    else:
        yield Finding("ok", "Redis can be written and read.")


async def check_source(project: str | None) -> AsyncIterator[Finding]:
    settings = load(DecoratorSettings)
    projects = [project] if project else []
    if folder := settings.source_folder:
        plans, books = projects or _ids(folder / "plans"), _ids(folder / "books")
        findings = await _read(Folder(folder), plans, [*settings.books, *books])
        findings = findings or [Finding("fail", f"{folder} has no files in plans/ or books/.")]
    elif address := settings.source_address:
        async with plan_service.connect(address, settings) as service:
            findings = await _read(service, projects, settings.books) or [await _probe(service)]
    else:
        unset = "Neither SAYSO_SOURCE_ADDRESS nor SAYSO_SOURCE_FOLDER is set"
        findings = [Finding("fail" if project else "skip", f"{unset}.")]
    for finding in findings:
        yield finding


def _ids(folder: Path) -> list[str]:
    return sorted({path.stem for path in folder.glob("[!.]*") if path.is_file()})


async def _read(source: Source, plan_ids: Sequence[str], book_ids: Sequence[str]) -> list[Finding]:
    """Read these plans, their books and these books. Without any ids, there are no findings."""
    faults, books = [], list(book_ids)
    for plan_id in plan_ids:
        try:
            books += (await source.plan(plan_id)).books
        except SaysoError as error:
            faults.append(_fault(f"Plan {plan_id}", error))
    for book_id in dict.fromkeys(books):
        try:
            await source.book(book_id)
        except SaysoError as error:
            faults.append(_fault(f"Book {book_id}", error))
    if faults or not (plan_ids or books):
        return faults
    read = f"{count(len(plan_ids), 'plan')} and {count(len(set(books)), 'book')}"
    return [Finding("ok", f"Read {read}.")]


async def _probe(source: Source) -> Finding:
    """Ask for a plan that does not exist. A "not found" shows that the service is running."""
    try:
        await source.plan(_PROBE)
    except SaysoError as error:
        if not str(error).startswith(("NOT_FOUND", "INVALID_ARGUMENT")):
            return _fault("The plan service", error)
    return Finding("ok", "The plan service answers. Add --project ID to read a plan and its books.")


def _fault(subject: str, error: SaysoError) -> Finding:
    advice = _ADVICE.get(str(error).partition(":")[0], "")
    return Finding("fail", f"{subject}: {str(error).rstrip('.')}. {advice}".rstrip())
