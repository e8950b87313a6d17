/** Keeps across page loads which conversation is open, and the results that are not yet sent. */

import { ID, type Report } from "./protocol.js";

const RESULT_PREFIX = "sayso:result:";
const RESULT_LIFETIME_MS = 7 * 24 * 3600 * 1000;

interface KeptResult {
  version: 1;
  keptAt: number;
  user: string;
  conversation: string;
  /** The command's id, so that the server knows a repeat. */
  id: string;
  report: Report;
}

/** A reload stays in its tab's conversation. A new tab joins the one that was opened last. */
export function recallConversation(url: string): string | undefined {
  const key = conversationKey(url);
  const stored = [
    attempt(() => sessionStorage.getItem(key)),
    attempt(() => localStorage.getItem(key)),
  ];
  return stored.find((id): id is string => ID.test(id ?? ""));
}

export function rememberConversation(url: string, id: string): void {
  attempt(() => sessionStorage.setItem(conversationKey(url), id));
  attempt(() => localStorage.setItem(conversationKey(url), id));
}

export function keepResult(result: Omit<KeptResult, "version" | "keptAt">): void {
  const record: KeptResult = { version: 1, keptAt: Date.now(), ...result };
  attempt(() => localStorage.setItem(RESULT_PREFIX + result.id, JSON.stringify(record)));
}

export function forgetResult(id: string): void {
  attempt(() => localStorage.removeItem(RESULT_PREFIX + id));
}

/** Also deletes the results of any user that are too old to send. */
export function keptResults(user: string, conversation: string): KeptResult[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const results = keys
    .filter((key) => key.startsWith(RESULT_PREFIX))
    .map((key): KeptResult | undefined => attempt(() => JSON.parse(localStorage[key])))
    .filter((result): result is KeptResult => result?.version === 1);
  const isStale = (result: KeptResult) => Date.now() - result.keptAt > RESULT_LIFETIME_MS;
  for (const { id } of results.filter(isStale)) forgetResult(id);
  return results.filter(
    (result) => !isStale(result) && result.user === user && result.conversation === conversation,
  );
}

function conversationKey(url: string): string {
  return `sayso:conversation:v1:${url}`;
}

/** Storage can be blocked, full or absent. The chat then works, but forgets on a reload. */
export function attempt<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}
