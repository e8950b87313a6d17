"""Makes a case from a stored turn. A model that does the same again passes it."""

from collections.abc import Sequence
from typing import Any

from sayso.contracts.base import SaysoError
from sayso.contracts.manifest import matching
from sayso.contracts.scope import Scope
from sayso.evals.cases import CallPattern, CannedResult, Case, EarlierTurn, Expected, Forbidden
from sayso.evals.transcript import Proposal, Transcript
from sayso.manifest.yaml_format import write_yaml
from sayso.operations.terminal import plain
from sayso.runtime.json_tree import descend


def recorded_file(turns: Sequence[Transcript], number: int | None) -> str:
    """The turn with this number, or the last in which the model was asked."""
    asked = [turn for turn in turns if not turn.started.action]
    chosen = [turn for turn in asked if number in (None, turn.started.turn)]
    if not chosen:
        numbers = ", ".join(str(turn.started.turn) for turn in asked) or "none"
        raise SaysoError(f"There is no such turn. Those that began with a message: {numbers}.")
    turn = chosen[-1]
    fields = _case(turn, asked[: asked.index(turn)]).model_dump(mode="json", exclude_defaults=True)
    ordered = {key: fields[key] for key in ("name", "message")} | fields
    remarks = ["Add the words that matter under expect or forbid. The model said:"]
    remarks += [f"  {line}" for line in (turn.text or "(nothing)").split("\n")]
    if turn.ended and turn.ended.problem:
        remarks.append(f"The turn failed, and so will this case: {turn.ended.problem.message}")
    comment = "".join(f"# {plain(line)}".rstrip() + "\n" for line in remarks)
    return comment + write_yaml({"cases": [ordered]})


def _case(turn: Transcript, earlier: Sequence[Transcript]) -> Case:
    started = turn.started
    facts: dict[str, Any] = started.facts
    cards = [call for call in turn.calls.values() if call.card]
    # A replay stops at a call that the user left undecided, so later steps cannot be expected.
    undecided = [c.step for c in cards if not c.closed or c.closed.status == "expired"]
    cards = [call for call in cards if not undecided or call.step <= undecided[0]]
    results = [result for call in cards if (result := _result(call))]
    return Case(
        name=" ".join(started.text.split())[:60],
        message=started.text,
        context=started.context,
        now=facts.get("now"),
        time_zone=facts.get("time_zone"),
        locale=facts.get("locale"),
        user_name=facts.get("user_name"),
        assistant=started.scope.assistant,
        tools=_tools(started.scope),
        can_query=started.scope.can_query,
        earlier=[_earlier(each) for each in earlier],
        # The first result that fits is used, so those with more arguments go first.
        results=sorted(results, key=lambda result: -len(list(descend(result.arguments)))),
        expect=Expected(calls=[CallPattern(tool=c.tool, arguments=c.arguments) for c in cards]),
        forbid=Forbidden(calls=[] if cards else [CallPattern(tool="*")]),
    )


def _earlier(turn: Transcript) -> EarlierTurn:
    return EarlierTurn(
        message=turn.started.text,
        context=turn.started.context,
        calls=[result for call in turn.calls.values() if (result := _result(call))],
        answer=turn.text if turn.text.strip() else None,
    )


def _result(call: Proposal) -> CannedResult | None:
    """None unless the user or their page closed the call."""
    card, closed = call.card, call.closed
    if not (card and closed and closed.status in ("ok", "error", "unknown", "declined")):
        return None
    is_declined = closed.status == "declined"
    return CannedResult(
        tool=call.tool,
        arguments=call.arguments,
        edit=card.arguments if card.revision > 1 else None,
        body=closed.body,
        headers=closed.headers,
        shortened=closed.shortened,
        error=closed.error if closed.status == "error" else None,
        unknown=closed.status == "unknown",
        declined=is_declined,
        reason=closed.error.message if is_declined and closed.error else None,
    )


def _tools(scope: Scope) -> list[str] | None:
    """What the ticket permitted and the page had, as one claim."""
    permitted = ("*",) if scope.permitted is None else scope.permitted
    if scope.page_has is not None:
        return sorted(matching(frozenset(scope.page_has), permitted))
    patterns = [*permitted, *(f"!{name}" for name in scope.page_lacks)]
    return None if patterns == ["*"] else patterns
