/** Picks the response headers that a tool lists. `contracts/headers.py` has the same rule. */

import { isObject } from "./json.js";
import { HEADER_CHARACTERS } from "./protocol.js";

/** A token is a credential, unless its name says that it marks a place in a list. */
const CREDENTIAL =
  /cookie|auth(?!or(?!i[sz]))|secret|passw|credential|session|signature|[cx]srf|jwt|bearer|(api|access|private|subscription)[-_]?key|^(?!.*(page|next|continuation|cursor|sync)).*token/i;
/** A paging link may repeat the request's credentials. Its own `page_token` is not one. */
const PARAMETER = /([?&])([\w.-]+)=[^&>\s]*/g;

/** `given` is an SDK's headers: `Headers`, a `Map`, Axios's or Angular's class, or plain fields. */
export function listedHeaders(given: unknown, names: readonly string[] = []) {
  const found = names.flatMap((name) => {
    const value = CREDENTIAL.test(name) ? null : valueIn(given, name);
    const text = value == null ? "" : withoutCredentials(String(value));
    // Half a link or half a cursor would mislead, so a long one is left out.
    return text && text.length <= HEADER_CHARACTERS ? [[name, text] as const] : [];
  });
  return found.length > 0 ? { headers: Object.fromEntries(found) } : {};
}

function valueIn(headers: unknown, name: string): unknown {
  if (!isObject(headers)) return null;
  if (!(headers instanceof Map) && typeof headers.get === "function") return headers.get(name);
  const entries = headers instanceof Map ? [...headers] : Object.entries(headers);
  return entries.find(([key]) => String(key).toLowerCase() === name.toLowerCase())?.[1];
}

function withoutCredentials(value: string): string {
  return value
    .replace(/(:\/\/)[^\s/@]+@/g, "$1")
    .replace(PARAMETER, (whole, mark, name) =>
      CREDENTIAL.test(name) || /^(key|sig)$/i.test(name) ? `${mark}${name}=[credential]` : whole,
    );
}
