export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

export function isObject(value: Json | undefined): value is JsonObject;
export function isObject(value: unknown): value is Record<string, unknown>;
export function isObject(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The holder's own entry. A key may come from a model or an API, and be `constructor`. */
export function own<T>(holder: Readonly<Record<string, T>> | undefined, key: string): T | undefined;
export function own(holder: Json | undefined, key: string): Json | undefined;
export function own(holder: unknown, key: string): unknown {
  return isObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;
}

/** Compact JSON in well-formed Unicode: half a surrogate pair becomes U+FFFD. */
export function encode(value: unknown): string {
  // JSON.stringify escapes a surrogate only if it is alone.
  return JSON.stringify(value).replace(/\\(?:ud[89a-f]..|.)/g, (sequence) =>
    sequence.length > 2 ? "\ufffd" : sequence,
  );
}

/**
 * Parses text that is JSON, and gives anything else back. An integer that a JavaScript number
 * cannot hold becomes a string of its digits.
 */
export function parseOrKeep(text: unknown): unknown {
  if (typeof text !== "string") return text;
  try {
    const parsed = JSON.parse(text);
    // A reviver could read each number's source, but not in Node 20 or in Safari before 18.4.
    return /\d{16}/.test(text) ? JSON.parse(text.replace(STRING_OR_NUMBER, quoteIfUnsafe)) : parsed;
  } catch {
    return text;
  }
}

function quoteIfUnsafe(token: string): string {
  return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
}

export function utf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** Whether objects and lists nest more than `levels` deep. */
export function deeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => deeperThan(levels - 1, inner));
}
