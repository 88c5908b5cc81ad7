// Serves a folder on loopback, compressed as a web host would.
// Usage: node serve.js FOLDER PORT

import { once } from "node:events";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * Serves the files that are in the folder now, and no others.
 * @param {string} folder
 * @param {number} port 0 for any that is free.
 */
export async function serve(folder, port) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = new Map(
    names
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [`/${name.replaceAll("\\", "/")}`, readFileSync(join(folder, name))])
      .map(([path, plain]) => [path, { plain, gzip: gzipSync(plain) }]),
  );
  const server = createServer(({ url = "", headers }, response) => {
    const path = url.split("?")[0].replace(/\/$/, "/index.html");
    const file = files.get(path);
    if (!file) return void response.writeHead(404).end();
    const takesGzip = headers["accept-encoding"]?.includes("gzip");
    response.setHeader("Content-Type", TYPES[extname(path)] ?? "application/octet-stream");
    response.setHeader("Cache-Control", "no-cache");
    if (takesGzip) response.setHeader("Content-Encoding", "gzip");
    response.end(takesGzip ? file.gzip : file.plain);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  const bytes = [...files.values()].reduce((sum, { gzip }) => sum + gzip.length, 0);
  return { server, url: `http://127.0.0.1:${address.port}/`, bytes };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [folder, port] = process.argv.slice(2);
  try {
    const { url, bytes } = await serve(folder, Number(port));
    console.log(`The playground is at ${url} (${(bytes / 1e6).toFixed(1)} MB compressed). Ctrl-C stops it.`);
  } catch (error) {
    console.error(`Cannot serve ${folder} on port ${port}. ${error}`);
    process.exitCode = 1;
  }
}
