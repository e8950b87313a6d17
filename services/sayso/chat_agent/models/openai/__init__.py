"""OpenAI's chat completions, and the many servers that offer the same API, through its SDK."""
