"""The manifest file: reading and checking it, importing it from OpenAPI, and its TypeScript."""
