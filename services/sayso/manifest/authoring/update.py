"""Writes imported tools to a manifest file, and keeps what people wrote in an existing one."""

import json
import re
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import get_args

from sayso.contracts.manifest import Http, Manifest, Risk, Tool
from sayso.manifest.authoring.added_links import AddedLinks, with_added_links
from sayso.manifest.authoring.card_keys import switched_off, with_card_keys
from sayso.manifest.authoring.openapi.document import RISK_OF_METHOD, Api
from sayso.manifest.authoring.openapi.importer import Importer
from sayso.manifest.authoring.openapi.names import unused
from sayso.manifest.documents import is_yaml
from sayso.manifest.loading import load_manifest
from sayso.manifest.operations import route
from sayso.manifest.schema_tree import Schema, subschemas
from sayso.manifest.yaml_format import write_yaml
from sayso.runtime.files import read_text, write_text

_YAML_COMMENT = re.compile(r"(?:^|\s)#.*", re.MULTILINE)
_MOST_TOOLS_WITHOUT_SEARCH = 40


def new_manifest(tools: Sequence[Tool], api: Api, links: AddedLinks | None = None) -> Manifest:
    return with_added_links(_with_search(Manifest(tools=with_card_keys(tools, api)[0])), links)


def _with_search(manifest: Manifest) -> Manifest:
    """Turns search on for many tools, unless the manifest's author has decided about it."""
    is_decided = "search" in manifest.model_fields_set
    if is_decided or len(manifest.tools) <= _MOST_TOOLS_WITHOUT_SEARCH:
        return manifest
    return manifest.model_copy(update={"search": True})


def update_file(
    path: Path,
    tools: Sequence[Tool],
    api: Api,
    *,
    infer_missing: bool = False,
    links: AddedLinks | None = None,
) -> tuple[Manifest, list[str]]:
    """The manifest as saved, and what its author should know. A faulty file is left as it is."""
    before = read_text(path) if path.is_file() else ""
    if not before.strip():
        write_text(path, render(manifest := new_manifest(tools, api, links), as_yaml=is_yaml(path)))
        return manifest, []

    existing = load_manifest(path)
    refreshed, notes = _refresh(existing.tools, tools, api)
    # With --infer-missing, a selection of operations still leaves the other tools as they are.
    selected = {tool.operation for tool in tools if infer_missing}
    keep = {tool.name for tool in existing.tools}
    keep -= {tool.name for tool in refreshed if tool.operation in selected}
    refreshed, card_notes = with_card_keys(refreshed, api, keep=keep)
    notes += card_notes
    manifest = _with_search(existing.model_copy(update={"tools": refreshed}))
    manifest = with_added_links(manifest, links)
    if manifest.search != existing.search:
        notes.append('Turned "search" on, for so many tools. Set it to false to keep it off.')
    if manifest != existing:
        after = render(manifest, as_yaml=is_yaml(path))
        if is_yaml(path) and any(c.strip() not in after for c in _YAML_COMMENT.findall(before)):
            write_text(copy := path.with_name(f"{path.name}.bak"), before)
            notes.append(f"Comments are not carried over. The file as it was is {copy}.")
        write_text(path, after)
    return manifest, notes


def _refresh(
    existing: Sequence[Tool], imported: Sequence[Tool], api: Api
) -> tuple[list[Tool], list[str]]:
    """`imported` may be only a selection, so the API says whether an operation is gone."""
    by_name = {tool.name: tool for tool in imported}
    by_route = {route(tool.operation or ""): tool for tool in imported}
    by_operation = {tool.operation: tool for tool in imported}
    importer = Importer(api)
    tools, matched, added, changed, gone, older = {}, set(), [], [], [], []
    for old in existing:
        current = api.find(old.operation)
        candidate = by_route.get(route(str(current))) if current else by_name.get(old.name)
        new = by_operation.get(old.operation) or candidate
        tools[old.name] = _updated(old, new) if new else old
        if new:
            matched.add(new.name)
            if tools[old.name].arguments != old.arguments and _is_as_released(old, new, importer):
                tools[old.name] = tools[old.name].model_copy(update={"arguments": old.arguments})
                older.append(old.name)
        elif old.operation and not current:
            gone.append(old.name)
        if tools[old.name].fingerprint != old.fingerprint:
            changed.append(old.name)
    for new in imported:
        if new.name not in matched:
            added.append(name := unused(new.name, tools))
            tools[name] = new.model_copy(update={"name": name})
    lists = {
        "Added": added,
        "Changed to match the API": changed,
        "Kept, but no longer in the API": gone,
        'Kept as an earlier release imported them (delete their "arguments" to renew them)': older,
    }
    notes = [f"{heading}: {', '.join(names)}." for heading, names in lists.items() if names]
    return list(tools.values()), notes


def _is_as_released(old: Tool, new: Tool, importer: Importer) -> bool:
    arguments = importer.first_release_arguments(new.name)
    return arguments is not None and _with_wording(arguments, old.arguments) == old.arguments


def _with_wording(arguments: Schema, edited: Schema) -> Schema:
    arguments, before = deepcopy(arguments), dict(subschemas(edited))
    for place, schema in list(subschemas(arguments)):
        schema |= {k: v for k, v in before.get(place, {}).items() if k in {"title", "description"}}
    return arguments


def _updated(old: Tool, new: Tool) -> Tool:
    arguments, risk = _with_wording(new.arguments, old.arguments), old.risk
    # The author chose the risk for the old method. If a GET became a POST, it may be too low now.
    if old.operation and _risk_of_method(old) != _risk_of_method(new):
        risk = max(old.risk, new.risk, key=severity)
    # `headers` are part of the fingerprint, so a tool that exists is not given any.
    changes = {"operation": new.operation, "arguments": arguments, "risk": risk}
    return old.model_copy(update=changes | {"http": _updated_http(old.http, new.http)})


def _risk_of_method(tool: Tool) -> Risk | None:
    return RISK_OF_METHOD.get((tool.operation or "").partition(" ")[0])


def _updated_http(old: Http | None, new: Http | None) -> Http | None:
    """Few documents say which path values keep their slashes, so the author's setting is kept."""
    before = old.styles.get("path", {}) if old else {}
    if not (kept := {name: style for name, style in before.items() if style == "slashes"}):
        return new
    new = new or Http()
    styles = new.styles | {"path": new.styles.get("path", {}) | kept}
    return new.model_copy(update={"styles": styles})


def severity(risk: Risk) -> int:
    return get_args(Risk).index(risk)


def render(manifest: Manifest, *, as_yaml: bool) -> str:
    editor = {"$schema": manifest.editor_schema} if manifest.editor_schema else {}
    root = manifest.model_dump(exclude_none=True)
    if "search" in manifest.model_fields_set:
        root = {"version": manifest.version, "search": manifest.search} | root
    for tool, written in zip(manifest.tools, root["tools"], strict=True):
        written |= {"http": tool.http.model_dump()} if tool.http else {}
        written |= switched_off(tool)
    # What people edit comes before the long schema.
    keys = dict.fromkeys(["name", "operation", *Tool.model_fields])
    order = sorted(keys, key=lambda key: key == "arguments")
    root["tools"] = [{key: tool[key] for key in order if key in tool} for tool in root["tools"]]
    text = json.dumps(editor | root, indent=2, ensure_ascii=False) + "\n"
    # By way of JSON, so that an object that two tools share is written twice and not as an alias.
    return write_yaml(json.loads(text)) if as_yaml else text
