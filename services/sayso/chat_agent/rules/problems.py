"""Why a turn failed, in words for the user."""

from sayso.contracts.events import Problem

STEP_LIMIT = Problem(
    code="step_limit",
    message="The assistant used all its steps without finishing. Ask it to go on.",
)
INVALID_CALLS = Problem(
    code="invalid_calls",
    message="The assistant could not put together a valid request. Try giving more detail.",
)
EMPTY_ANSWER = Problem(code="empty_answer", message="The model gave no answer. Try again.")
CUT_SHORT = Problem(
    code="cut_short", message="The answer reached its length limit. Ask for the rest."
)
FILTERED = Problem(code="filtered", message="A content filter stopped this answer.")
TOO_LARGE = Problem(
    code="too_large", message="The answer was too large to keep. Ask for less at once."
)
MODEL_BUSY = Problem(code="model_error", message="The assistant is busy. Try again in a minute.")
MODEL_DOWN = Problem(
    code="model_error", message="The assistant is unavailable at the moment. Try again shortly."
)
MODEL_SET_UP_WRONGLY = Problem(
    code="model_error",
    message="The assistant is not working. If this goes on, tell the people who run this app.",
)
TOO_LONG_FOR_MODEL = Problem(
    code="model_error",
    message="This is more than the assistant can read at once. Send less, or start a new chat.",
)
MODEL_TIMEOUT = Problem(code="timeout", message="The model did not answer in time. Try again.")
NO_VERDICT = Problem(
    code="timeout", message="The request could not be checked, so it was not run. Try again."
)
ABANDONED = Problem(code="internal", message="Something went wrong on our side. Try again.")
