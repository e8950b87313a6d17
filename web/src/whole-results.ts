/**
 * Keeps the whole of each shortened result, already projected, so that the model can query it.
 * What the page has read for its cards is kept here too, by the same rules, and cannot be queried.
 *
 * They are in IndexedDB, which outlives the page and is shared by the app's tabs. Where that is
 * blocked or full they are in memory, and last only as long as the page.
 */

import { createStore, delMany, get, keys, set, type UseStore } from "idb-keyval";
import type { Json } from "./json.js";
import { newId, sleep } from "./protocol.js";

const WHOLE_RESULT_BYTES = 8 * 2 ** 20;
const TOTAL_BYTES = 32 * 2 ** 20;
export const LIFETIME_MS = 24 * 3600 * 1000;
/** A browser may never answer a request for its database, and a call must not wait for ever. */
const DATABASE_MS = 3_000;

/** A result's name is text. A card's record has a list, which no query's argument can equal. */
type Name = string | string[];

/** All but the body is in the key, so choosing what to delete reads no body. Keys sort by age. */
export type Key = [
  keptAt: number,
  gateway: string,
  user: string,
  conversation: string,
  name: Name,
  bytes: number,
];

const memory = new Map<Key, Json>();
let database: UseStore | undefined;

/** Those of one user's one conversation. */
export class WholeResults {
  readonly #gateway: string;
  readonly #user: () => string;
  readonly #conversation: string;
  #ended = false;

  constructor(gateway: string, user: () => string, conversation: string) {
    this.#gateway = gateway;
    this.#user = user;
    this.#conversation = conversation;
  }

  /** Resolves to the name that a query uses, or to null if the result was not kept. */
  async keep(body: Json, bytes: number): Promise<string | null> {
    // Not the call's id, which a store that is restored from a copy gives to another call.
    const name = newId().slice(0, 8);
    return (await this.keepAs(name, body, bytes)) ? name : null;
  }

  /** Resolves to whether the body was kept. */
  async keepAs(name: Name, body: Json, bytes: number): Promise<boolean> {
    if (bytes > WHOLE_RESULT_BYTES) return false;
    const key: Key = [Date.now(), this.#gateway, this.#user(), this.#conversation, name, bytes];
    const isStored = await inDatabase((store) => set(key, body, store).then(() => true));
    if (!isStored) memory.set(key, body);
    // The conversation may have been erased while the call ran.
    await deleteWhere((each) => this.#ended && this.#isOwn(each));
    return !this.#ended;
  }

  /** Newest first. */
  async keys(): Promise<Key[]> {
    return (await deleteWhere(() => false)).filter((key) => this.#isOwn(key));
  }

  async has(name: string): Promise<boolean> {
    return (await this.#keyOf(name)) !== undefined;
  }

  /** Resolves to undefined if the result is gone. */
  async read(name: string): Promise<Json | undefined> {
    const key = await this.#keyOf(name);
    return key && bodyAt(key);
  }

  /** Deletes what other users left in this browser. */
  deleteOtherUsers(): Promise<unknown> {
    return deleteWhere(([, gateway, user]) => gateway === this.#gateway && user !== this.#user());
  }

  /** Deletes the results of one of this user's conversations or, without an id, of them all. */
  delete(conversation?: string): Promise<unknown> {
    this.#ended ||= conversation === undefined || conversation === this.#conversation;
    return deleteWhere((key) => this.#isUsers(key) && key[3] === (conversation ?? key[3]));
  }

  async #keyOf(name: string): Promise<Key | undefined> {
    return (await this.keys()).find((key) => key[4] === name);
  }

  #isOwn(key: Key): boolean {
    return this.#isUsers(key) && key[3] === this.#conversation;
  }

  #isUsers([, gateway, user]: Key): boolean {
    return gateway === this.#gateway && user === this.#user();
  }
}

export async function bodyAt(key: Key): Promise<Json | undefined> {
  return memory.get(key) ?? inDatabase((store) => get<Json>(key, store));
}

/** Also deletes what is too old, and the oldest beyond the total size. Resolves to what is left. */
async function deleteWhere(isUnwanted: (key: Key) => boolean): Promise<Key[]> {
  const stored = (await inDatabase((store) => keys<Key>(store))) ?? [];
  const newestFirst = [...stored, ...memory.keys()].sort((a, b) => b[0] - a[0]);
  const left: Key[] = [];
  const deleted: Key[] = [];
  let total = 0;
  for (const key of newestFirst) {
    const isWanted = !isUnwanted(key) && Date.now() - key[0] < LIFETIME_MS;
    if (isWanted) total += key[5];
    (isWanted && total <= TOTAL_BYTES ? left : deleted).push(key);
  }
  for (const key of deleted) memory.delete(key);
  if (deleted.length > 0) await inDatabase((store) => delMany(deleted, store));
  return left;
}

/** Resolves to undefined if the database is blocked, full, absent or silent. */
async function inDatabase<T>(access: (store: UseStore) => Promise<T>): Promise<T | undefined> {
  try {
    database ??= createStore("sayso:results:v1", "results");
    return await Promise.race([access(database), sleep(DATABASE_MS).then(() => undefined)]);
  } catch {
    return undefined;
  }
}
