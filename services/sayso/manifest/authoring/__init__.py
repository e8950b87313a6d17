"""What `sayso manifest` does: import from OpenAPI, update, find drift, write TypeScript."""
