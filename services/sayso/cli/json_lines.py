"""Reads the `{"text": ...}` lines that commands take with `--jsonl`."""

from pydantic import BaseModel, ValidationError

from sayso.contracts.base import SaysoError


class _Line(BaseModel):
    text: str


def texts_of(lines: str, name: str) -> list[str]:
    """Blank lines are skipped. `name` is what an error calls the input."""
    texts = []
    for number, line in enumerate(lines.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            texts += [_Line.model_validate_json(line).text] if line.strip() else []
        except ValidationError as error:
            cause = error.errors()[0]["msg"].replace("line 1 ", "")
            raise SaysoError(
                f'{name}: line {number}: expected {{"text": "..."}}. {cause}.'
            ) from None
    return texts
