"""What the chat-agent listens to: commands, steps, deadlines, and requests from subscribers."""
