"""Infers a tool's `title`, `preview`, `lookups`, `undo` and `links` from what REST APIs share.

A wrong guess is worse than none, so every rule gives nothing where the document leaves a doubt.
No rule knows an API by name.

`cards` is the way in. `endpoints` pairs each tool with its operation and finds it by its path,
`shapes` reads schemas, and `words` reads names and prose. `titles`, `previews`, `id_lookups`,
`undo` and `links` each give one key, with help from `identifiers` and `old_values`.
"""
