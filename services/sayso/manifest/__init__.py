"""Reads and checks a manifest. The services start at `loading.load_manifest`.

`search` finds the tools for a request, and `slips` mends a model's arguments. `authoring` holds
what only the `sayso manifest` command needs, and no service imports it.
"""
