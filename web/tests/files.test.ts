// @vitest-environment happy-dom
import { expect, test, vi } from "vitest";
import { withFiles } from "../src/files/arguments.js";
import { PIECE_BYTES } from "../src/files/limits.js";
import type { JsonObject } from "../src/json.js";
import type { Download, Upload } from "../src/protocol.js";
import { requestFor } from "../src/routes.js";
import * as a from "./samples.js";
import { last, online, pass, sockets, standInForSockets } from "./socket-stand-in.js";

standInForSockets();

const scan = new File(["scan"], "scan.png", { type: "image/png" });
const stored = { id: "7-ab", name: "scan.png", media_type: "image/png", size: 4, tokens: 300 };
const FILE = { type: "string", "x-file": true };

async function settled(): Promise<void> {
  await pass(0);
  await vi.dynamicImportSettled();
  await pass(0);
}

test("only a marked string becomes a file, at any depth", () => {
  const schema = { properties: { title: {}, body: { properties: { pages: { items: FILE } } } } };
  const args = { title: "scan.png", body: { pages: ["scan.png"] } };
  expect(withFiles(args, schema, [scan])).toEqual({ title: "scan.png", body: { pages: [scan] } });
});

test("a route sends files in a form, or one as the whole body", () => {
  const form = { operation: "POST /a", type: "multipart/form-data", fields: ["pages", "note"] };
  const { body } = requestFor(form, "", { pages: [scan, scan], note: 1 } as unknown as JsonObject);
  expect([...(body as FormData)]).toEqual([
    ["pages", scan],
    ["pages", scan],
    ["note", "1"],
  ]);

  const whole = { operation: "PUT /a", type: "*/*", body: "body" };
  const request = requestFor(whole, "", { body: scan } as unknown as JsonObject);
  expect([request.body, request.headers]).toEqual([scan, { "Content-Type": "image/png" }]);
});

test("an upload starts again on a new socket, and its message follows it", async () => {
  const { client, socket } = await online();
  client.send("Look", { files: [new File([new Uint8Array(PIECE_BYTES + 1)], "a")] });
  await settled();
  await socket.receive({ type: "transferred", id: (last(socket.sent) as Upload).id });
  expect(client.state.sending[0]?.uploaded).toBe(PIECE_BYTES);
  socket.drop();
  await pass(1_000);

  const next = last(sockets);
  await next.receive(a.ready());
  expect(last(next.sent)).toMatchObject({ type: "upload", offset: 0 });
  await next.receive({ type: "transferred", id: (last(next.sent) as Upload).id });
  expect(last(next.sent)).toMatchObject({ offset: PIECE_BYTES, data: "AA==" });
  await next.receive({ type: "transferred", id: (last(next.sent) as Upload).id, file: stored });
  expect(last(next.commands).command).toMatchObject({ text: "Look", files: [stored] });
});

test("a call whose file is gone is not run", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const [addNote, definition] = [vi.fn(), a.tool({ arguments: { properties: { text: FILE } } })];
  const card = { definition, arguments: { text: "scan.png" } };
  const replay = [a.started(), a.validated({ ...card, files: [stored] })];
  const { client, socket, call } = await online({ tools: { addNote } }, ...replay);
  client.approve(call());
  await socket.reply({ grant: a.grant(card) });
  await settled();
  const { id } = last(socket.sent) as Download;
  await socket.receive({ type: "transferred", id, refusal: { code: "no_file", message: "Gone." } });
  expect(addNote).not.toHaveBeenCalled();
  const error = { message: "Not run. The page could not get the file." };
  expect(last(socket.commands).command).toMatchObject({ status: "error", error });
});
