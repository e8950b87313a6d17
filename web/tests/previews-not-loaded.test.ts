// @vitest-environment happy-dom
import { expect, test, vi } from "vitest";
import * as a from "./samples.js";
import { last, online, pass, standInForSockets } from "./socket-stand-in.js";

vi.mock("../src/previews/previewer.js", () => Promise.reject(new Error("The network is down.")));
standInForSockets();

async function withoutPreviewCode(...events: ReturnType<typeof a.approved>[]) {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const options = { tools: { addNote: () => 1 }, previews: { addNote: () => ({}) } };
  const chat = await online(options, a.started(), a.validated(), ...events);
  await vi.dynamicImportSettled();
  await pass(1_000);
  return chat;
}

test("the card says that its preview failed, and can be approved", async () => {
  const { client, socket, call } = await withoutPreviewCode();
  expect(call().preview?.status).toBe("failed");
  client.approve(call());
  await pass(0);
  await socket.reply({ grant: a.grant() });
  expect(last(socket.commands).command).toMatchObject({ type: "report", status: "ok" });
});

test("a write that another page approved is not run unchecked", async () => {
  const { socket } = await withoutPreviewCode(a.approved());
  await socket.reply({ grant: a.grant() });
  const error = { message: expect.stringContaining("could not check") };
  expect(last(socket.commands).command).toMatchObject({ type: "report", error });
});
