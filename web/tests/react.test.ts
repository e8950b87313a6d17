// @vitest-environment happy-dom
import { act, createElement, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { expect, test, vi } from "vitest";
import type { Client } from "../src/client.js";
import { useSayso } from "../src/react.js";
import * as a from "./samples.js";
import { last, OPTIONS, pass, sockets, standInForSockets } from "./socket-stand-in.js";
import { settle } from "./tracker-stand-in.js";

standInForSockets();

const clients: Client[] = [];

function Chat({ result }: { result: string }) {
  const { client, state } = useSayso({
    ...OPTIONS,
    tools: { addNote: () => result },
    previews: { addNote: () => ({ name: result }) },
  });
  clients.push(client);
  return state.activity;
}

test("under StrictMode the hook opens one socket, uses the latest options, and cleans up", async () => {
  vi.stubGlobal("IS_REACT_ACT_ENVIRONMENT", true);
  const container = document.createElement("div");
  const root = createRoot(container);
  const show = (result: string) =>
    act(async () => root.render(createElement(StrictMode, null, createElement(Chat, { result }))));

  await show("first");
  await show("latest");
  const socket = last(sockets);
  await act(() => socket.receive(a.events(1, a.started(), a.validated()), a.ready()));
  expect(container.textContent).toBe("waiting");

  const client = last(clients);
  await act(() => settle());
  const call = last(last(client.state.turns).calls);
  expect(call.preview?.name).toBe("latest");
  client.approve(call);
  await act(() => settle());
  await socket.reply({ grant: a.grant() });
  expect(last(socket.commands).command).toMatchObject({ body: "latest" });
  await socket.reply();

  await act(async () => root.unmount());
  await pass(1000);
  expect(sockets.map(({ closed }) => closed)).toEqual([true]);
});
