"""The REST API under `/api`: bearer tokens, idempotency keys, and the ticket endpoint."""

import json
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sayso.demo import sample
from sayso.demo.operations import OPERATIONS, Operation
from sayso.demo.settings import DemoSettings
from sayso.demo.store import Row, Store
from sayso.manifest.documents import read_document
from sayso.tickets import mint_ticket

OPENAPI = Path(__file__).with_name("openapi.yaml")
_BODY = TypeAdapter(Row)


def _message(text: str) -> str:
    return json.dumps({"message": text})


def _fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{fault['loc'][0] if fault['loc'] else 'The body'}: {fault['msg']}."


async def refuse(_request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"message": error.detail}, error.status_code, error.headers)


class Api:
    def __init__(self, store: Store, settings: DemoSettings) -> None:
        self._store = store
        self._settings = settings

    @property
    def routes(self) -> list[Route]:
        return [
            Route("/session", self._sign_in, methods=["POST"]),
            Route("/chat-ticket", self._chat_ticket, methods=["POST"]),
            Route("/calls", self._calls),
            Route("/openapi.json", self._openapi),
            *(
                Route(each.path, partial(self._call, each), methods=[each.method])
                for each in OPERATIONS
            ),
        ]

    def _authenticate(self, request: Request) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not self._store.knows_token(token):
            raise HTTPException(401, "Sign in first.", {"WWW-Authenticate": "Bearer"})

    async def _sign_in(self, _request: Request) -> Response:
        """Anyone is the sample user. No cookie is set, so none can travel to the gateway."""
        chat = {"url": str(self._settings.demo_gateway_url), "model": self._settings.demo_model}
        token = self._store.issue_token()
        return JSONResponse({"accessToken": token, "user": sample.USER, "chat": chat})

    async def _chat_ticket(self, request: Request) -> Response:
        """With the gRPC service, which is optional, this is all that Sayso asks of a backend."""
        self._authenticate(request)
        ticket = mint_ticket(
            sample.USER_ID,
            key=self._settings.ticket_secret.get_secret_value(),
            issuer=self._settings.ticket_issuer,
            projects=[sample.PLAN.id],
        )
        return JSONResponse({"ticket": ticket})

    async def _calls(self, request: Request) -> Response:
        self._authenticate(request)
        calls = self._store.calls()
        for call in calls:
            del call["reply"]
            call.update(arguments=json.loads(call["arguments"]), replayed=bool(call["replayed"]))
        return JSONResponse(calls)

    async def _openapi(self, _request: Request) -> Response:
        return JSONResponse(read_document(OPENAPI).root)

    async def _call(self, operation: Operation, request: Request) -> Response:
        self._authenticate(request)
        try:
            body = _BODY.validate_json(await request.body() or b"{}")
        except ValidationError as error:
            raise HTTPException(400, _fault(error)) from None
        arguments = {**body, **request.query_params, **request.path_params}
        call: Row = {
            "operation": operation.id,
            "arguments": json.dumps(arguments, sort_keys=True),
            "idempotencyKey": request.headers.get("idempotency-key"),
            "traceId": request.headers.get("x-trace-id"),
            "replayed": False,
        }
        with self._store.transaction:
            call |= self._repeat(call) or self._run(operation, arguments)
            # The reply is needed only to answer a retry, which must carry an idempotency key.
            self._store.record(call if call["idempotencyKey"] else call | {"reply": None})
        return Response(call["reply"], call["status"], media_type="application/json")

    def _repeat(self, call: Row) -> Row | None:
        """The first outcome, if this call's idempotency key was used before."""
        first = call["idempotencyKey"] and self._store.first_call(call["idempotencyKey"])
        if not first:
            return None
        if (first["operation"], first["arguments"]) != (call["operation"], call["arguments"]):
            return {"status": 409, "reply": _message("This key was used for another request.")}
        return {"status": first["status"], "reply": first["reply"], "replayed": True}

    def _run(self, operation: Operation, arguments: Row) -> Row:
        try:
            reply = operation.run(self._store, operation.arguments.model_validate(arguments))
        except ValidationError as error:
            return {"status": 422, "reply": _message(_fault(error))}
        except HTTPException as error:
            return {"status": error.status_code, "reply": _message(error.detail)}
        return {"status": operation.status, "reply": None if reply is None else json.dumps(reply)}
