"""The kind `object`: mentions of what the conversation's results held."""
