"""Turns the operations of an OpenAPI 3.0 or 3.1 document into tools."""
