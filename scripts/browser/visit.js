// What the playground's tests share: a server, a browser, and a visit to the page.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";
import { PNG } from "pngjs";
import { launch } from "./chromium.js";
import { instrument } from "./instrument.js";
import { serve } from "./serve.js";

const { CHROMIUM, SITE, SCREENSHOTS } = process.env;
assert(CHROMIUM && SITE && SCREENSHOTS, "scripts/test-web runs this");

/** Milliseconds. A software GPU takes minutes over the shaders on a busy machine. */
export const PATIENCE = 900_000;
export const site = await serve(SITE, 0);
const browser = await launch(CHROMIUM);
after(async () => {
  await browser.close();
  site.server.close();
});

/**
 * A first visit, which ends with the test. It has yet to go to the page.
 * @param {import("node:test").TestContext} test
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function visit(test, options = {}) {
  const context = await browser.newContext({ viewport: { width: 720, height: 400 }, ...options });
  test.after(() => context.close());
  context.setDefaultTimeout(PATIENCE);
  const page = await context.newPage();
  await page.addInitScript(instrument);
  /** @type {string[]} The browser reports WebGPU's errors as warnings, and Bevy its own as plain lines. */
  const complaints = [];
  page.on("console", (message) => {
    const isComplaint = ["error", "warning"].includes(message.type()) || /^%c(ERROR|WARN)/.test(message.text());
    if (isComplaint) complaints.push(`${message.text()} ${message.location().url}`);
  });
  page.on("pageerror", (error) => complaints.push(String(error)));

  const status = () => page.evaluate(() => ({ ...document.body.dataset }));

  /** @param {string} condition Of the page's `status`. */
  async function until(condition) {
    const test = `(status => status.state === "stopped" || ${condition})(document.body.dataset)`;
    await page.waitForFunction(test, undefined, { polling: 200 });
    assert.deepEqual(complaints, []);
    assert.notEqual((await status()).state, "stopped", await page.innerText("#curtain"));
  }

  /** @param {"frames" | "saves"} count @param {number} more */
  async function pass(count, more) {
    await until(`status.${count} >= ${Number((await status())[count]) + more}`);
  }

  /** @param {string} name */
  async function screenshot(name) {
    const path = join(String(SCREENSHOTS), `${name}.png`);
    if ((await status()).state === "playing") await page.evaluate("drawFrame()");
    const picture = await page.screenshot({ path, scale: "css", animations: "disabled" });
    return PNG.sync.read(picture);
  }

  return { page, complaints, status, until, pass, screenshot };
}

/**
 * The mean difference of two pictures within a square about a point, in levels of 255.
 * @param {PNG} first @param {PNG} second @param {number[]} point @param {number} reach
 */
export function difference(first, second, [x, y], reach = 12) {
  let sum = 0;
  for (let row = y - reach; row < y + reach; row++) {
    const start = 4 * (row * first.width + x - reach);
    for (let i = start; i < start + 8 * reach; i++) sum += Math.abs(first.data[i] - second.data[i]);
  }
  return sum / (3 * (2 * reach) ** 2);
}
