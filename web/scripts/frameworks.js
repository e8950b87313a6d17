// Builds the manual's lines for Vue or Svelte into an app, with that framework's own compiler.
// Usage: node scripts/frameworks.js vue|svelte SOCKET_URL. It prints the bundle.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const [framework, socketUrl] = process.argv.slice(2);
const manual = readFileSync("../docs/browser.md", "utf8");
const [, lines] = new RegExp(`^\`\`\`${framework}\n(.*?)^\`\`\``, "ms").exec(manual);
const source = lines.replace("wss://chat.example.com/ws", socketUrl);

const FRAMEWORKS = {
  async vue() {
    const { compileScript, parse } = await import("vue/compiler-sfc");
    const compilerOptions = { isCustomElement: (tag) => tag === "sayso-chat" };
    const { descriptor } = parse(source, { templateParseOptions: compilerOptions });
    const options = { id: "assistant", inlineTemplate: true, templateOptions: { compilerOptions } };
    const mount = `import { createApp } from "vue"; createApp(App).mount("main");`;
    return [compileScript(descriptor, options).content, mount];
  },
  async svelte() {
    const { compile } = await import("svelte/compiler");
    const mount = `import { mount } from "svelte";
      const target = document.querySelector("main");
      target.replaceChildren();
      mount(App, { target });`;
    return [compile(source, {}).js.code, mount];
  },
};

const [component, mount] = await FRAMEWORKS[framework]();
const modules = {
  "./App.js": component,
  "./sdk.js": `export const getChatTicket = async () => (await fetch("/ticket")).text();
    export const addNote = (note) => fetch("/api/notes", { method: "POST", body: JSON.stringify(note) });
    export const refresh = () => { document.title = "Refreshed"; };`,
};
const inMemory = {
  name: "in-memory",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\.\/(App|sdk)\.js$/ }, ({ path }) => ({ path, namespace: "app" }));
    onLoad({ filter: /./, namespace: "app" }, ({ path }) => ({
      contents: modules[path],
      resolveDir: ".",
    }));
  },
};
await build({
  stdin: { contents: `import App from "./App.js"; ${mount}`, resolveDir: "." },
  plugins: [inMemory],
  bundle: true,
  minify: true,
  format: "esm",
});
