"""NATS for every service: the connection, the streams, and durable consumers."""
