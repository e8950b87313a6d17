"""OpenTelemetry traces that follow a turn across the bus. They cost nothing until switched on."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import structlog
from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

ENDPOINT_VARIABLES = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_PROPAGATOR = TraceContextTextMapPropagator()

_tracer: trace.Tracer | None = None


@contextmanager
def exporting(service: str) -> Iterator[None]:
    """Export by OTLP over HTTP, if the standard variables name an endpoint."""
    global _tracer
    if not any(map(os.environ.get, ENDPOINT_VARIABLES)):
        yield
        return

    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    # The later side of a merge wins, so OTEL_SERVICE_NAME replaces this name.
    ours = Resource.create({"service.name": f"sayso-{service}"})
    provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    _tracer = provider.get_tracer("sayso")
    try:
        yield
    finally:
        _tracer = None
        provider.shutdown()


@contextmanager
def span(
    name: str,
    conversation: str,
    parent: Mapping[str, str] | None = None,
    *,
    calling: Mapping[str, str] | None = None,
) -> Iterator[trace.Span]:
    """`parent` is the headers of the message that led to this work.

    For a call to an outside service, `calling` holds the attributes that describe the call.
    """
    if _tracer is None:
        yield trace.INVALID_SPAN
        return
    with _tracer.start_as_current_span(
        name,
        context=_PROPAGATOR.extract(parent) if parent else None,
        kind=trace.SpanKind.CLIENT if calling else trace.SpanKind.INTERNAL,
        attributes={"sayso.conversation": conversation, **(calling or {})},
        record_exception=False,
        set_status_on_exception=False,
    ) as current:
        try:
            yield current
        finally:
            # The turn and the call are known only once the handler has read its message. It binds
            # them to the log context, so they are taken from there.
            known = structlog.contextvars.get_contextvars()
            current.set_attributes({f"sayso.{k}": known[k] for k in ("turn", "call") if k in known})


def mark_failed(error: BaseException) -> None:
    """Only the exception's type goes on the current span, since its text can quote a user."""
    trace.get_current_span().set_status(trace.StatusCode.ERROR, type(error).__name__)


def headers() -> dict[str, str]:
    carrier: dict[str, str] = {}
    if _tracer is not None:
        _PROPAGATOR.inject(carrier)
    return carrier
