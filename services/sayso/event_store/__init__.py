"""The log of conversations in JetStream: reading it, appending to it, and purging it."""
