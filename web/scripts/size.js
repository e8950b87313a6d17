// Fails if the headless client, with its dependencies, outgrows its budget.
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const BUDGET = 25_000;
const QUERIES = "./sayso-query.js";
const PREVIEWS = "./previews/previewer.js";
const OBJECTS = "./objects/report.js";
const FILES = "./files/transfers.js";
const DIGEST = "./digest.js";
const ON_DEMAND = {
  "preview or undo": PREVIEWS,
  "result with links": OBJECTS,
  "large result": DIGEST,
  file: FILES,
};

async function gzipped(entry, external) {
  const options = { bundle: true, minify: true, format: "esm", target: "es2022", write: false };
  const { outputFiles } = await build({ entryPoints: [entry], external, ...options });
  return gzipSync(outputFiles[0].contents).length;
}

const later = [QUERIES, ...Object.values(ON_DEMAND)];
const client = await gzipped("src/index.ts", later);
console.log(`Headless client: ${client} bytes gzipped, of ${BUDGET} allowed.`);
for (const [need, module] of Object.entries(ON_DEMAND)) {
  const others = later.filter((each) => each !== module);
  const added = (await gzipped("src/index.ts", others)) - client;
  console.log(`Added for the first ${need}: ${added} bytes gzipped.`);
}
console.log(
  `With the element and all of these: ${await gzipped("src/bundle.ts", [QUERIES])} bytes gzipped.`,
);
console.log(`Loaded for the first query: ${await gzipped("src/sayso-query.ts")} bytes gzipped.`);
if (client >= BUDGET) process.exit(1);
