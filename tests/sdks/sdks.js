// The notes API through real SDKs, each called as an app's registry would call it.
import axios from "axios";
import * as hey from "generated/hey/index.ts";
import { Api } from "generated/swagger/api.ts";
import openapiFetch from "openapi-fetch";
import { createClient as createSaysoClient } from "/sayso.js";

export { outcomeOf } from "../../web/src/outcome.ts";

const baseUrl = `${location.origin}/api`;
const { token } = await (await fetch("/config")).json();
const headers = { Authorization: `Bearer ${token}` };

const viaFetch = (options) => ({
  listNotes: () => fetch("/api/notes", { headers, ...options }),
  addNote: (note) =>
    fetch("/api/notes", { method: "POST", body: JSON.stringify(note), headers, ...options }),
});

function viaAxios(options) {
  const api = axios.create({ baseURL: "/api/", headers, ...options });
  return { listNotes: () => api.get("/notes"), addNote: (note) => api.post("/notes", note) };
}

function viaOpenapiFetch(options) {
  const api = openapiFetch({ baseUrl, headers });
  return {
    listNotes: () => api.GET("/notes", options),
    addNote: (body) => api.POST("/notes", { body, ...options }),
  };
}

function viaSwagger(options) {
  const { notes } = new Api({ baseUrl, baseApiParams: { headers } });
  return {
    listNotes: () => notes.listNotes(options),
    addNote: (note) => notes.addNote(note, options),
  };
}

const viaHey = (options) => ({
  listNotes: () => hey.listNotes({ baseUrl, headers, ...options }),
  addNote: (body) => hey.addNote({ baseUrl, headers, body, ...options }),
});

export const registries = {
  fetch: viaFetch(),
  "fetch, manual redirect": viaFetch({ redirect: "manual" }),
  axios: viaAxios(),
  "axios, blob": viaAxios({ responseType: "blob" }),
  "axios, fetch adapter": viaAxios({ adapter: "fetch" }),
  "openapi-fetch": viaOpenapiFetch(),
  "openapi-fetch, stream": viaOpenapiFetch({ parseAs: "stream" }),
  swagger: viaSwagger(),
  "swagger, no format": viaSwagger({ format: undefined }),
  hey: viaHey(),
  "hey, stream": viaHey({ parseAs: "stream" }),
  "hey, throwing": viaHey({ throwOnError: true }),
};

/** For the notes app: its client, with the registry that the page's `?sdk=` names. */
export function createClient(options) {
  const tools = registries[new URLSearchParams(location.search).get("sdk")];
  return createSaysoClient({ ...options, tools });
}
