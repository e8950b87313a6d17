"""The durable consumers of the chat-agent: commands, steps and deadlines."""
