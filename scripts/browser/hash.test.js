// The scene of `platforms/check` reaches its native hashes in a browser, however its ticks are run.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { PATIENCE, site, visit } from "./visit.js";

const check = new URL("../../platforms/check/", import.meta.url);
const read = (/** @type {string} */ path) => readFileSync(new URL(path, check), "utf8");
const files = Object.fromEntries(readdirSync(new URL("scene", check)).map((name) => [name, read(`scene/${name}`)]));

/**
 * @param {import("node:test").TestContext} test
 * @param {{ isOnGpu?: boolean, batch?: number, memoryBudgetMb?: number, lostAt?: number }} options
 * @returns {Promise<{ executor: string, replayedJobs: number, pagedTiles: number }>}
 */
async function play(test, options) {
  const { page, complaints } = await visit(test);
  await page.route("**/main.js", (route) => route.fulfill({ contentType: "text/javascript" }));
  await page.goto(site.url);
  const run = { files, isOnGpu: false, batch: 1, memoryBudgetMb: 256, ...options };
  const outcome = await page.evaluate(async (run) => {
    const { default: init, playCheck } = await import(`${location.href}playground.js`);
    await init();
    const pause = (/** @type {number} */ tick) => {
      if (tick === run.lostAt) Reflect.get(globalThis, "device").destroy();
      return new Promise((resolve) => setTimeout(resolve));
    };
    return JSON.parse(await playCheck(JSON.stringify(run), { pause }));
  }, run);
  assert.deepEqual(complaints, []);
  assert.equal(outcome.hashes, read("hashes.txt"));
  return outcome;
}

const limit = { timeout: PATIENCE };

test("the CPU gives the native hashes", limit, async (t) => {
  assert.equal((await play(t, {})).executor, "cpu");
});

test("so it does when tiles are paged", limit, async (t) => {
  assert((await play(t, { memoryBudgetMb: 0.1 })).pagedTiles > 0);
});

test("the GPU gives them, with no help from the CPU", limit, async (t) => {
  const { executor, replayedJobs } = await play(t, { isOnGpu: true });
  assert.deepEqual([executor, replayedJobs], ["gpu", 0]);
});

test("what would wait for the GPU runs on the CPU, and the GPU goes on", limit, async (t) => {
  const { executor, replayedJobs } = await play(t, { isOnGpu: true, batch: 5 });
  assert.equal(executor, "gpu");
  assert(replayedJobs > 0);
});

test("a device that is lost takes no track with it", limit, async (t) => {
  const { executor, replayedJobs } = await play(t, { isOnGpu: true, lostAt: 30 });
  assert.equal(executor, "cpu");
  assert(replayedJobs > 0);
});
