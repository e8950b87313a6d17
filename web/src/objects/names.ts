/** Remembers the names of omitted objects in a Bloom filter. `contracts/names.py` says why. */

import { utf8 } from "../json.js";

const MOST_FILTER_BYTES = 8190;

/** One filter that holds the names, in base64, or none if there are no names. */
export function filtersOf(names: string[]): string[] {
  const keys = new Set(names.map(keyOf));
  if (keys.size === 0) return [];
  const bits = new Uint8Array(Math.min(3 * keys.size + 9, MOST_FILTER_BYTES));
  for (const key of keys) {
    let mixed = crc32(utf8(key));
    for (let round = 0; round < 4; round++) {
      mixed = (Math.imul(mixed, 0x9e3779b1) + 1) >>> 0;
      const place = Math.floor((mixed * bits.length * 8) / 2 ** 32);
      bits[place >> 3] = (bits[place >> 3] ?? 0) | (1 << (place % 8));
    }
  }
  return [btoa(String.fromCharCode(...bits))];
}

/** Only the letters and digits, without case or accents. */
function keyOf(name: string): string {
  const folded = name.normalize("NFKD").toLowerCase().toUpperCase();
  return folded.replace(/[^\p{L}\p{N}]/gu, "");
}

function crc32(bytes: Uint8Array): number {
  let sum = -1;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum;
}
