// The scene of `platforms/check` reaches its native hashes in a browser, however its ticks are run.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { PATIENCE, site, visit } from "./visit.js";

const TICKS = 240;
const check = new URL("../../platforms/check/", import.meta.url);
const read = (/** @type {string} */ path) => readFileSync(new URL(path, check), "utf8");
const files = Object.fromEntries(readdirSync(new URL("scene", check)).map((name) => [name, read(`scene/${name}`)]));

/**
 * @param {import("node:test").TestContext} test
 * @param {{ gpuTicks?: number, steps?: string[], files?: Record<string, string>, lostAt?: number }} options
 * @returns {Promise<{ volumes: string[], executors: { name: string, replayedJobs: number }[], pagedTiles: number }>}
 */
async function play(test, options) {
  const { page, complaints } = await visit(test);
  await page.route("**/main.js", (route) => route.fulfill({ contentType: "text/javascript" }));
  await page.goto(site.url);
  const run = { files, ticks: TICKS, gpuTicks: 0, steps: ["refresh"], ...options };
  const outcome = await page.evaluate(async (run) => {
    const { default: init, playCheck } = await import(`${location.href}playground.js`);
    await init({ module_or_path: "playground_bg.wasm" });
    const pause = async (/** @type {number} */ tick) => {
      const device = /** @type {GPUDevice | undefined} */ (Reflect.get(globalThis, "device"));
      if (tick === run.lostAt) device?.destroy();
      await Promise.allSettled([device?.queue.onSubmittedWorkDone()]);
      await new Promise((resolve) => setTimeout(resolve));
    };
    return JSON.parse(await playCheck(JSON.stringify(run), { pause }));
  }, run);
  assert.deepEqual(complaints, []);
  if (!options.files) assert.equal(outcome.hashes, read("hashes.txt"));
  return outcome;
}

const limit = { timeout: 2 * PATIENCE };

test("the CPU gives the native hashes", limit, async (t) => {
  await play(t, {});
});

test("tiles past the budget are paged, and come back", limit, async (t) => {
  const thereAndBack = (/** @type {number} */ budget) => ({
    "check.ground.toml": `
      terrain.size = 200
      layer = [{ soil = "snow" }]
      track = [{ kind = "truck", path = [[-50, 0], [50, 0], [-50, 0.2]], speed = 55 }]
      field.memory_budget_mb = ${budget}`,
  });
  const paged = await play(t, { files: thereAndBack(0.1) });
  assert(paged.pagedTiles > 0);
  assert.deepEqual(paged.volumes, (await play(t, { files: thereAndBack(256) })).volumes);
});

test("what would wait for the GPU runs on the CPU, and the GPU goes on", limit, async (t) => {
  const steps = ["refresh", "nothing", "synchronize", "nothing", "refresh", "refresh"];
  const { executors, volumes } = await play(t, { gpuTicks: 18, steps });
  assert.equal(executors[0].name, "gpu");
  assert(executors[0].replayedJobs > 0 && executors[0].replayedJobs < 12, `${executors[0].replayedJobs}`);
  assert.deepEqual(volumes, (await play(t, {})).volumes);
});

test("a device that is lost takes no track with it", limit, async (t) => {
  const { executors } = await play(t, { gpuTicks: 8, lostAt: 4 });
  assert.deepEqual(executors[0], { name: "cpu", replayedJobs: 1 });
});

test("the GPU gives the native hashes, with no help from the CPU", limit, async (t) => {
  const { executors, volumes } = await play(t, { gpuTicks: TICKS });
  assert.deepEqual(executors, Array(2).fill({ name: "gpu", replayedJobs: 0 }));
  assert.deepEqual(volumes, (await play(t, {})).volumes);
});
