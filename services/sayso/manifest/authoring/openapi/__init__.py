"""Turns the operations of an OpenAPI 3.0 or 3.1 document into tools.

`document` lists the operations, and `importer` makes a tool of each. For that, `parameters` reads
what the operation takes, `arguments` merges it into one object, and `translation` rewrites the
schemas, one level at a time with `flattening`.
"""
