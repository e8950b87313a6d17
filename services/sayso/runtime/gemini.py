"""Gemini's client and its token counts, for the agent and the decorator."""

import httpx2
from google import genai
from google.genai import types

from sayso.contracts.history import Usage


def open_client(key: str, endpoint: str | None, http: httpx2.AsyncClient) -> genai.Client:
    """Without `http` the SDK would use aiohttp, if installed, which has its own retries."""
    options = types.HttpOptions(base_url=endpoint, httpx_async_client=http)
    return genai.Client(vertexai=False, api_key=key, http_options=options)


def usage_of(counts: types.GenerateContentResponseUsageMetadata | None) -> Usage:
    if counts is None:
        return Usage()
    cached = counts.cached_content_token_count or 0
    return Usage(
        input_tokens=(counts.prompt_token_count or 0) - cached,
        output_tokens=(counts.candidates_token_count or 0) + (counts.thoughts_token_count or 0),
        cache_read_tokens=cached,
    )
