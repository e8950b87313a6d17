"""Turns the operations of an OpenAPI 3 or Swagger 2.0 document into tools.

`document` lists the operations. First it brings the document into one form: `references` takes in
other files, `swagger` rewrites the older format, and `subtypes` spells out discriminators.

`importer` makes a tool of each operation. For that, `parameters` reads what the operation takes,
`arguments` merges it into one object, and `translation` rewrites the schemas, one level at a time
with `flattening`, as far as `linked_schemas` allows. `risks` and `http_details` give the rest.
"""
