/**
 * Rejects arguments that would send a call to another route than its tool's.
 *
 * These are the validator's rules, which `proposal_validator/paths.py` explains.
 * `tests/validator/path_vectors.json` holds the two together.
 */

import { isObject, type JsonObject } from "./json.js";
import type { Tool } from "./protocol.js";

const PLACEHOLDER = /\{([^{}]*)\}/g;
const DECODINGS = 3;
const FORBIDDEN = [
  /[\\?#\p{Cc}\ufeff]/u,
  /^\s|\s$/,
  /(^|\/)[.\s]*(;|\/|$)/, // An empty segment, or one of dots.
  /^https?:/i,
  /%[0-9a-f]{2}/i, // Still encoded.
];

/** Why these arguments must not go into the tool's path, or null. */
export function pathFault(args: JsonObject, tool: Tool): string | null {
  const fields = isObject(tool.arguments.properties) ? tool.arguments.properties : {};
  const segments = pathSegments(tool.operation ?? "");
  const texts = new Map<string, string>();
  for (const [name, placeholder] of pathArguments(fields, segments)) {
    const field = fields[name];
    if (Object.hasOwn(args, name)) {
      const items = [args[name]].flat();
      if (
        items.length === 0 ||
        items.some((item) => typeof item === "object" || leadsElsewhere(`${item}`))
      )
        return `"${name}" could lead to another route.`;
      texts.set(placeholder, items.join(","));
    } else if (Object.hasOwn(fields, name) && !(isObject(field) && "default" in field)) {
      return `"${name}" is required.`;
    }
  }
  const combine = segments.some((segment) => {
    const filled = segment.replace(PLACEHOLDER, (_, name) => texts.get(name) ?? "{}");
    return filled !== segment.replace(PLACEHOLDER, "{}") && leadsElsewhere(filled);
  });
  return combine ? "Together they could lead to another route." : null;
}

function pathSegments(operation: string): string[] {
  const path = operation.match(/ ((?:\{[^{}]*\}|[^?#])*)/)?.[1];
  return path?.match(/(?:\{[^{}]*\}|[^/])+/g) ?? [];
}

/** The name of each argument that goes into the path, with the placeholder that it fills. */
function pathArguments(fields: JsonObject, segments: string[]): Map<string, string> {
  const found = new Map<string, string>();
  for (const [name, field] of Object.entries(fields)) {
    if (isObject(field) && field["x-in"] === "path") found.set(name, `${field["x-name"] ?? name}`);
  }
  const marked = new Set(found.values());
  for (const [, name = ""] of segments.join("/").matchAll(PLACEHOLDER)) {
    if (!marked.has(name) && !found.has(name)) found.set(name, name);
  }
  return found;
}

function leadsElsewhere(text: string): boolean {
  let decoded = text;
  for (let round = 0; round < DECODINGS; round++) decoded = percentDecoded(decoded);
  return FORBIDDEN.some((rule) => rule.test(decoded));
}

/** Unlike `decodeURIComponent`, this accepts a stray `%` and broken UTF-8, as servers do. */
function percentDecoded(text: string): string {
  return text.replace(/(%[0-9a-f]{2})+/gi, (run) => {
    const bytes = Uint8Array.from(run.slice(1).split("%"), (hex) => Number.parseInt(hex, 16));
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  });
}
