// Fails if the headless client, with its dependencies, outgrows its budget.
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const BUDGET = 25_000;
const ON_DEMAND = ["./sayso-query.js"];

async function gzipped(entry) {
  const options = { bundle: true, minify: true, format: "esm", target: "es2022", write: false };
  const { outputFiles } = await build({ entryPoints: [entry], external: ON_DEMAND, ...options });
  return gzipSync(outputFiles[0].contents).length;
}

const client = await gzipped("src/index.ts");
console.log(`Headless client: ${client} bytes gzipped, of ${BUDGET} allowed.`);
console.log(`With the element: ${await gzipped("src/bundle.ts")} bytes gzipped.`);
console.log(`Loaded for the first query: ${await gzipped("src/sayso-query.ts")} bytes gzipped.`);
if (client >= BUDGET) process.exit(1);
