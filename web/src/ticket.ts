import type { Problem } from "./protocol.js";

export const NO_TICKET: Problem = {
  code: "no_ticket",
  // An outage and an ended session look alike from here, so this blames neither.
  message: "The app's server did not answer, or refused.",
};

/** Whom a ticket names. It is not verified here: it only keeps one browser's users apart. */
export function userOf(ticket: string): string {
  try {
    const payload = ticket.split(".")[1] ?? "";
    const { iss, sub } = JSON.parse(atob(payload.replaceAll("-", "+").replaceAll("_", "/")));
    return JSON.stringify([iss, sub]);
  } catch {
    return "";
  }
}
