"""The rules for plans and codes, which start at `built_in`.

Every kind of reference shares `reference` and `resolver`.
"""
