// Type-checks the examples in README.md and in the docs against the source.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const FOLDER = "build/examples";

const files = {
  "sdk.ts": `export declare function getChatTicket(): Promise<string>;
    export declare function addNote(note: { text: string }, init?: RequestInit): Promise<unknown>;`,
  "sayso-tools.ts": "export interface Tools { addNote: { text: string } }",
  "sayso-routes.ts": `export const routes = {
    base: "/api", tools: { addNote: { operation: "POST /notes", fields: ["text"] } } };`,
  "tsconfig.json": JSON.stringify({
    extends: "../../tsconfig.json",
    compilerOptions: {
      jsx: "react-jsx",
      rootDir: "../..",
      paths: {
        "@sayso/web": ["../../src/index.ts"],
        "@sayso/web/element": ["../../src/element/index.ts"],
        "@sayso/web/react": ["../../src/react.ts"],
      },
    },
    include: ["."],
  }),
};
const examples = ["README.md", "../docs/browser.md", "../docs/cards.md"].flatMap((page) => [
  ...readFileSync(page, "utf8").matchAll(/^```(tsx?)\n(.*?)^```/gms),
]);
for (const [index, [, suffix, code]] of examples.entries()) files[`${index + 1}.${suffix}`] = code;

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
for (const [name, text] of Object.entries(files)) writeFileSync(`${FOLDER}/${name}`, text);
const { status } = spawnSync("tsc", ["-p", FOLDER], { stdio: "inherit" });
process.exit(examples.length > 0 && status === 0 ? 0 : 1);
