// Has Chromium compile each shader in a folder. Its compiler, Tint, is stricter than naga.
// Usage: node check-wgsl.js CHROMIUM FOLDER

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

/**
 * Runs in the page.
 * @param {string[]} sources
 * @returns {Promise<string[][]>} the errors in each
 */
async function compile(sources) {
  const device = await (await navigator.gpu.requestAdapter())?.requestDevice();
  if (!device) throw new Error("Chromium has no WebGPU adapter");
  const infos = sources.map((code) => device.createShaderModule({ code }).getCompilationInfo());
  return (await Promise.all(infos)).map(({ messages }) =>
    messages.filter(({ type }) => type === "error").map(({ lineNum, message }) => `${lineNum}: ${message}`),
  );
}

const [executablePath, folder] = process.argv.slice(2);
const names = readdirSync(folder);
if (names.length === 0) throw new Error(`there is no shader in ${folder}`);

const browser = await launch(executablePath);
try {
  const page = await browser.newPage();
  // WebGPU needs a secure context, which a blank page is not.
  await page.goto(pathToFileURL(folder).href);
  const sources = names.map((name) => readFileSync(join(folder, name), "utf8"));
  const errors = await page.evaluate(compile, sources);
  const lines = names.flatMap((name, index) => errors[index].map((error) => `${name}:${error}`));
  console.log([...lines, `Tint found ${lines.length} errors in ${names.length} shaders`].join("\n"));
  process.exitCode = lines.length > 0 ? 1 : 0;
} finally {
  await browser.close();
}
