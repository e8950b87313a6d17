"""Runs, as lines for a terminal. Whatever a model or a case wrote is made safe to print."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sayso.contracts.history import Usage
from sayso.evals.checks import written
from sayso.evals.running import Run
from sayso.evals.transcript import Proposal
from sayso.operations.terminal import count, plain
from sayso.runtime.json_tree import compact

_RESULT_CHARACTERS = 300


def pass_rate(runs: Sequence[Run]) -> float:
    """In percent. A run that ended in an error has neither passed nor failed."""
    outcomes = Counter(run.outcome for run in runs)
    return 100 * outcomes["pass"] / max(1, outcomes["pass"] + outcomes["fail"])


def progress(run: Run) -> str:
    usage = run.transcript.usage
    tokens = _tokens_in(usage) + usage.output_tokens
    return f"{run.seconds:6.1f} s {tokens:>7,} tokens  {plain(run.case.name)}"


def causes(run: Run) -> list[str]:
    return [plain(cause) for cause in ([run.error] if run.error else run.failures)]


def what_happened(run: Run) -> Iterator[str]:
    turn = run.transcript
    yield from _spoken("user", turn.started.text)
    for step in sorted({*turn.answers, *(call.step for call in turn.calls.values())}):
        yield from _spoken("model", turn.answers.get(step, ""))
        for call in turn.calls.values():
            if call.step == step:
                yield f"call   {plain(written(call))}"
                yield f"       {plain(_outcome(call))}"


def summary(runs: Sequence[Run], seconds: float) -> Iterator[str]:
    outcomes = Counter(run.outcome for run in runs)
    if judged := outcomes["pass"] + outcomes["fail"]:
        yield f"Passed {outcomes['pass']} of {count(judged, 'run')} ({pass_rate(runs):.4g}%)."
    if outcomes["error"]:
        yield f"{count(outcomes['error'], 'run')} ended in an error, and did not count."
    usage = sum((run.transcript.usage for run in runs), Usage())
    yield (
        f"{_tokens_in(usage):,} tokens in ({usage.cache_read_tokens:,} from the cache), "
        f"{usage.output_tokens:,} out, in {seconds:.1f} s."
    )


def _tokens_in(usage: Usage) -> int:
    return usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens


def _spoken(speaker: str, text: str) -> Iterator[str]:
    for place, line in enumerate(filter(str.strip, text.split("\n"))):
        yield f"{'' if place else speaker:<6} {plain(line)}"


def _outcome(call: Proposal) -> str:
    if call.closed is None:
        return "(the run stops here, without a result)"
    closed = call.closed
    detail = closed.error.message if closed.error else compact(closed.body)
    if len(detail) > _RESULT_CHARACTERS:
        detail = detail[:_RESULT_CHARACTERS] + "…"
    return f"{closed.status}: {detail}" if closed.error or closed.body else closed.status
