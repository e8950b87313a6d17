// Fails if the headless client, with its dependencies, outgrows its budget.
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const BUDGET = 25_000;
const QUERIES = "./sayso-query.js";
const PREVIEWS = "./previews/previewer.js";
const OBJECTS = "./objects/report.js";

async function gzipped(entry, external) {
  const options = { bundle: true, minify: true, format: "esm", target: "es2022", write: false };
  const { outputFiles } = await build({ entryPoints: [entry], external, ...options });
  return gzipSync(outputFiles[0].contents).length;
}

const client = await gzipped("src/index.ts", [QUERIES, PREVIEWS, OBJECTS]);
const previews = (await gzipped("src/index.ts", [QUERIES, OBJECTS])) - client;
const objects = (await gzipped("src/index.ts", [QUERIES, PREVIEWS])) - client;
console.log(`Headless client: ${client} bytes gzipped, of ${BUDGET} allowed.`);
console.log(`Added for the first preview or undo: ${previews} bytes gzipped.`);
console.log(`Added for the first result with links: ${objects} bytes gzipped.`);
console.log(
  `With the element and previews: ${await gzipped("src/bundle.ts", [QUERIES])} bytes gzipped.`,
);
console.log(`Loaded for the first query: ${await gzipped("src/sayso-query.ts")} bytes gzipped.`);
if (client >= BUDGET) process.exit(1);
