// Fails if the headless client, with its dependencies, outgrows its budget.
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const BUDGET = 25_000;

async function gzipped(entry) {
  const options = { bundle: true, minify: true, format: "esm", target: "es2022", write: false };
  const { outputFiles } = await build({ entryPoints: [entry], ...options });
  return gzipSync(outputFiles[0].contents).length;
}

const client = await gzipped("src/index.ts");
console.log(`Headless client: ${client} bytes gzipped, of ${BUDGET} allowed.`);
console.log(`With the element: ${await gzipped("src/bundle.ts")} bytes gzipped.`);
if (client >= BUDGET) process.exit(1);
