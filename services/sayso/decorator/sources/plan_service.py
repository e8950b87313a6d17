"""Plans and books from the host app's gRPC service."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

import grpc
from google.protobuf.message import Message
from pydantic import ValidationError

from sayso.contracts.base import SaysoError
from sayso.contracts.plans import plans_pb2, plans_pb2_grpc
from sayso.decorator.books import Book
from sayso.decorator.plans import Plan
from sayso.decorator.settings import DecoratorSettings
from sayso.decorator.sources.files import describe

T = TypeVar("T", Plan, Book)
_Call = Callable[..., Awaitable[Message]]

_OPTIONS = (
    ("grpc.max_receive_message_length", 32 * 1024 * 1024),
    # By default, gRPC waits up to two minutes before it tries a service that is back.
    ("grpc.max_reconnect_backoff_ms", 2000),
)


class PlanService:
    def __init__(self, channel: grpc.aio.Channel, settings: DecoratorSettings) -> None:
        self._stub = plans_pb2_grpc.PlanServiceStub(channel)
        self._timeout = settings.source_timeout
        token = settings.source_token
        self._metadata = (("authorization", f"Bearer {token.get_secret_value()}"),) if token else ()

    async def plan(self, plan_id: str) -> Plan:
        request = plans_pb2.GetArchitecturalPlanRequest(architectural_plan_id=plan_id)
        return await self._read(Plan, plan_id, self._stub.GetArchitecturalPlan, request)

    async def book(self, book_id: str) -> Book:
        request = plans_pb2.GetIccBookTableOfContentsRequest(icc_book_id=book_id)
        return await self._read(Book, book_id, self._stub.GetIccBookTableOfContents, request)

    async def _read(self, shape: type[T], wanted: str, call: _Call, request: Message) -> T:
        try:
            message = await call(request, timeout=self._timeout, metadata=self._metadata)
            fields = {name: getattr(message, name) for name in shape.model_fields} | {"id": wanted}
            # A field that is not set reads as "" or 0, which the rules take as absent.
            return await asyncio.to_thread(shape.model_validate, fields, from_attributes=True)
        except grpc.aio.AioRpcError as error:
            raise SaysoError(f"{error.code().name}: {error.details()}") from None
        except ValidationError as error:
            raise SaysoError(describe(error)) from None


@asynccontextmanager
async def connect(address: str, settings: DecoratorSettings) -> AsyncIterator[PlanService]:
    if settings.source_tls or settings.source_ca_file:
        roots = settings.source_ca_file.read_bytes() if settings.source_ca_file else None
        channel = grpc.aio.secure_channel(address, grpc.ssl_channel_credentials(roots), _OPTIONS)
    else:
        channel = grpc.aio.insecure_channel(address, _OPTIONS)
    async with channel:
        yield PlanService(channel, settings)
