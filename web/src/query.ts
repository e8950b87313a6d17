/** Runs `sayso_query`, the one tool that the client has of its own. */

import type { JsonObject } from "./json.js";
import type { Outcome } from "./outcome.js";
import { truncateText } from "./results.js";
import type { WholeResults } from "./whole-results.js";

export const QUERY_TOOL = "sayso_query";

const CALL_AGAIN =
  "If it came from a read, call that tool again, with narrower arguments if it has any.";

/** Never throws. The agent has filled in `result` if the model left it out and there is one. */
export async function runQuery(args: JsonObject, results: WholeResults): Promise<Outcome> {
  if (typeof args.result !== "string") {
    return failed(`No shortened result is kept, so there is nothing to query. ${CALL_AGAIN}`);
  }
  const whole = await results.read(args.result);
  if (whole === undefined) {
    return failed(`This browser does not have the result "${args.result}". ${CALL_AGAIN}`);
  }
  // Few turns need the library, so it is a file of its own, which is served beside `sayso.js`.
  const library = await import("./sayso-query.js").catch((error) => {
    console.error("Sayso: `sayso-query.js` could not be loaded.", error);
  });
  if (!library) return failed(`This page cannot query the result now. ${CALL_AGAIN}`);
  try {
    return { status: "ok", body: library.search(whole, String(args.query)) };
  } catch (error) {
    return failed((error as Error).message);
  }
}

function failed(message: string): Outcome {
  return { status: "error", error: { status: null, message: truncateText(message, 1_000) } };
}
