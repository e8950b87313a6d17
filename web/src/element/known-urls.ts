/** Tells a URL that the conversation gave the model from one that the model made up. Pure. */

import MarkdownIt from "markdown-it";
import type { Json } from "../json.js";
import { QUERY_TOOL } from "../query.js";
import type { Call, Turn } from "../state.js";

const markdown = new MarkdownIt();

/** A path in prose or in a Markdown link, without the punctuation after it. */
const PATH = /(?<=^|[\s(])\/[^\s)]*[^\s).,;:!?]/g;
/** A query that joins text, or whose own text could hold a URL, can answer with any URL at all. */
const CAN_BUILD_A_URL = /join|\\|\/\/|\w@|['"`]\//;

interface UrlsOfCall {
  written: Set<string>;
  returned: Set<string>;
}

const ofCalls = new WeakMap<Call, UrlsOfCall>();
const ofMessages = new WeakMap<Turn, Set<string>>();

/**
 * The URLs in the user's messages and in the results, up to a step of the last of these turns.
 * One that the model first wrote in an argument does not count, since an API may only echo it.
 */
export function knownUrls(turns: readonly Turn[], step: number): Set<string> {
  const known = new Set<string>();
  const written = new Set<string>();
  for (const turn of turns) {
    for (const url of remembered(ofMessages, turn, () => urlsIn(turn.text))) known.add(url);
    for (const call of turn.calls) {
      if (turn === turns.at(-1) && call.step >= step) break;
      const urls = remembered(ofCalls, call, () => urlsOf(call));
      for (const url of urls.written) written.add(url);
      for (const url of urls.returned) if (!written.has(url)) known.add(url);
    }
  }
  return known;
}

/** Where a click on such a link leads. Two spellings of one URL give the same `href`. */
export function destination(link: string): URL | undefined {
  try {
    return new URL(markdown.normalizeLink(link), document.baseURI);
  } catch {
    return undefined;
  }
}

function urlsOf({ tool, arguments: args, body, lateResult }: Call): UrlsOfCall {
  const isMadeUp = tool.name === QUERY_TOOL && CAN_BUILD_A_URL.test(String(args.query));
  const returned = isMadeUp ? null : [body, lateResult?.body ?? null];
  return { written: urlsIn(args), returned: urlsIn(returned) };
}

function urlsIn(value: Json): Set<string> {
  const links = textsIn(value).flatMap((text) => [
    ...(/^(https?:|mailto:|#?\/)/i.test(text) ? [text] : []),
    ...(markdown.linkify.match(text) ?? []).map(({ url }) => url),
    ...(text.match(PATH) ?? []),
  ]);
  return new Set(links.flatMap((link) => destination(link)?.href ?? []));
}

function textsIn(value: Json): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(textsIn) : [];
}

function remembered<K extends object, V>(cache: WeakMap<K, V>, key: K, compute: () => V): V {
  const value = cache.get(key) ?? compute();
  cache.set(key, value);
  return value;
}
