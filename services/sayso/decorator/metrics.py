"""The decorator's metrics."""

from prometheus_client import Counter, Histogram

LINKS = Counter("sayso_links_total", "Links that were made.", ["kind", "by"])
UNRESOLVED = Counter(
    "sayso_unresolved_references_total", "References that got no link.", ["kind", "reason"]
)
KIND_FAILURES = Counter(
    "sayso_reference_kind_failures_total",
    "Answers that went out without one kind's links: `error`, `timeout` or `stuck`.",
    ["kind", "reason"],
)
DECORATION_SECONDS = Histogram(
    "sayso_decoration_seconds",
    "The time to decorate an answer, with its fetches and the model.",
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 0.5, 1, 1.5, 2.5, 5),
)
CACHE_LOOKUPS = Counter(
    "sayso_cache_lookups_total",
    "Look-ups of a plan or a book: `hit`, `miss`, or `error` if Redis did not answer.",
    ["result"],
)
SOURCE_FETCHES = Counter(
    "sayso_source_fetches_total", "Fetches of a plan or a book: `ok` or `failed`.", ["result"]
)
MODEL_CALLS = Counter(
    "sayso_decorator_model_calls_total",
    "Answers that the model was asked about: `ok`, `empty`, `loop`, `timeout` or `error`.",
    ["outcome"],
)
MODEL_TOKENS = Counter(
    "sayso_decorator_model_tokens_total", "Tokens that decoration used.", ["direction"]
)
