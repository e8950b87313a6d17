// Generates two SDKs from openapi.json, and bundles them with sdks.js for a page.
import { resolve } from "node:path";
import { createClient } from "@hey-api/openapi-ts";
import { build } from "esbuild";
import { generateApi } from "swagger-typescript-api";

const input = resolve("openapi.json");
const folder = process.argv[2];

await generateApi({ input, output: `${folder}/swagger`, fileName: "api.ts", silent: true });
await createClient({ input, output: `${folder}/hey`, logs: { level: "silent", file: false } });
await build({
  entryPoints: ["sdks.js"],
  alias: { generated: folder },
  external: ["/sayso.js"],
  bundle: true,
  format: "esm",
  outfile: `${folder}/sdks.js`,
});
