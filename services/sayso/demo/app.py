"""Wires the demo together: the page, the REST API and the gRPC service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from sayso.demo import files
from sayso.demo.api import Api, refuse
from sayso.demo.plan_service import serving_plans
from sayso.demo.settings import DemoSettings
from sayso.demo.store import Store


def content_security_policy(gateway: str) -> str:
    """Nothing inline, no `eval`, no markup from strings, and no host but ours and the gateway."""
    return "; ".join(
        [
            "default-src 'none'",
            "script-src 'self'",
            "style-src 'self'",
            "img-src 'self'",
            f"connect-src 'self' {gateway}",
            "base-uri 'none'",
            "form-action 'none'",
            "frame-ancestors 'none'",
            "require-trusted-types-for 'script'",
        ]
    )


def create_app(settings: DemoSettings) -> Starlette:
    store = Store(settings.demo_database)
    headers = {
        "Content-Security-Policy": content_security_policy(str(settings.demo_gateway_url)),
        "Cache-Control": "no-store",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }

    async def page(_request: Request) -> Response:
        return FileResponse(files.page(), headers=headers)

    async def not_found(request: Request, error: Exception) -> Response:
        """A shortened address gets the page, which says that no sheet is there."""
        if request.url.path.startswith(("/api/", "/assets/")):
            return await refuse(request, error)
        return FileResponse(files.page(), 404, headers)

    async def ready(_request: Request) -> Response:
        return PlainTextResponse("ready")

    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        with closing(store):
            async with serving_plans(f"{settings.host}:{settings.demo_grpc_port}"):
                yield

    return Starlette(
        routes=[
            Route("/", page),
            Route("/projects/{project}/files/{file}/pages/{page:int}/preview", page),
            Route("/readyz", ready),
            Mount("/api", routes=Api(store, settings).routes),
            Mount("/assets", StaticFiles(directory=files.STATIC / "assets", check_dir=False)),
        ],
        exception_handlers={404: not_found, HTTPException: refuse},
        lifespan=lifespan,
    )
