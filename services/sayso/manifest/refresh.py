"""Brings a manifest up to date with its API, and keeps what people wrote in it."""

from collections.abc import Sequence, Set
from copy import deepcopy
from dataclasses import dataclass, field
from typing import get_args

from sayso.contracts.manifest import Risk, Tool
from sayso.manifest.openapi.document import RISK_OF_METHOD
from sayso.manifest.openapi.names import unused
from sayso.manifest.operations import route
from sayso.manifest.schema_tree import Schema, subschemas


@dataclass
class Refreshed:
    tools: list[Tool] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)


def refresh(existing: Sequence[Tool], imported: Sequence[Tool], routes: Set[str]) -> Refreshed:
    """`routes` are all that the API has, of which `imported` may be a selection."""
    result, used = Refreshed(), set()
    by_name = {tool.name: tool for tool in imported}
    by_route = {route(tool.operation or ""): tool for tool in imported}
    by_operation = {tool.operation: tool for tool in imported}
    for old in existing:
        old_route = route(old.operation or "")
        candidate = by_route.get(old_route) if old_route in routes else by_name.get(old.name)
        if new := by_operation.get(old.operation) or candidate:
            used.add(new.name)
            result.tools.append(updated := _updated(old, new))
            result.changed += [old.name] if updated.fingerprint != old.fingerprint else []
        else:
            result.tools.append(old)
            result.gone += [old.name] if old_route and old_route not in routes else []
    taken = {tool.name for tool in existing}
    for new in imported:
        if new.name not in used:
            taken.add(name := unused(new.name, taken))
            result.tools.append(new.model_copy(update={"name": name}))
            result.added.append(name)
    return result


def _updated(old: Tool, new: Tool) -> Tool:
    update = {"operation": new.operation, "arguments": _reworded(new.arguments, old.arguments)}
    # A risk that was judged for a GET says nothing about the POST that replaced it.
    if old.operation and RISK_OF_METHOD.get(old.operation.split()[0]) != new.risk:
        return old.model_copy(update=update | {"risk": max(old.risk, new.risk, key=severity)})
    return old.model_copy(update=update)


def severity(risk: Risk) -> int:
    return get_args(Risk).index(risk)


def _reworded(new: Schema, old: Schema) -> Schema:
    reworded, before = deepcopy(new), dict(subschemas(old))
    for place, schema in list(subschemas(reworded)):
        schema |= {k: v for k, v in before.get(place, {}).items() if k in {"title", "description"}}
    return reworded
