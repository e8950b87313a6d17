"""Why a file or an AG-UI request was not taken, or a run not finished."""

from pydantic import ValidationError

from sayso.contracts.events import Problem
from sayso.gateway.client_json import explain


class Refusal(Exception):
    """`message` is for the user, and `cause` for the log.

    `status` is AG-UI's, and counts only before its stream starts. Later it is a `RUN_ERROR`.
    """

    def __init__(
        self, code: str, message: str, status: int = 400, *, cause: str | None = None
    ) -> None:
        self.problem, self.status, self.cause = Problem(code=code, message=message), status, cause


def invalid(what: str, error: ValidationError) -> Refusal:
    return Refusal("bad_request", explain(error, what))
