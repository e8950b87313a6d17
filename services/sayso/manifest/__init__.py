"""Reads and checks a manifest. The services start at `loading.load_manifest`.

`authoring` holds what only the `sayso manifest` command needs. No service imports it.
"""
