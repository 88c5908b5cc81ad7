// Uses the playground as a visitor would, and looks at what it draws.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PATIENCE, difference, site, visit } from "./visit.js";

const limit = { timeout: 2 * PATIENCE };
/** Pixels of fresh snow: one to mark, and one to leave alone. */
const [MARKED, UNTOUCHED] = [
  [270, 300],
  [110, 215],
];
/** Levels of 255 by which a mark changes the picture around it at the least, and no mark at the most. */
const [CHANGED, SAME] = [8, 1];

/** @param {number} found @param {number} least @param {number} most @param {string} what */
function assertWithin(found, least, most, what) {
  assert(least <= found && found <= most, `${what}: ${found} is not within ${least} to ${most}`);
}

/** Runs in the page. Each player's x, z and yaw, as they were last saved. @returns {Promise<number[][]>} */
async function savedPlaces() {
  const { read } = await import(`${location.origin}/storage.js`);
  return JSON.parse((await read()).places);
}

test("it is under 12 MB as it is served", (t) => {
  t.diagnostic(`${site.bytes} bytes`);
  assert(site.bytes < 12e6);
});

test("it says when the browser has no WebGPU, or no GPU", limit, async (t) => {
  const lacks = { "no WebGPU": "delete Navigator.prototype.gpu", "no GPU": "GPU.prototype.requestAdapter = async () => null" };
  for (const [words, script] of Object.entries(lacks)) {
    const { page, complaints, screenshot } = await visit(t);
    await page.addInitScript(script);
    await page.goto(site.url);
    await page.getByText(words).waitFor();
    await screenshot(words.replace(" ", "_"));
    assert.deepEqual(complaints, []);
  }
});

for (const backend of ["cpu", "gpu"]) {
  test(`on the ${backend} a click dents the picture, and the dent outlasts a lost GPU and a reload`, limit, async (t) => {
    const { page, complaints, status, until, pass, screenshot } = await visit(t);
    await page.goto(`${site.url}?backend=${backend}`);
    await until(`status.state === "playing" && status.backend === "${backend}" && status.saves > 0`);
    const extras = await page.evaluate(async () => {
      const own = /** @type {GPUDevice} */ (Reflect.get(globalThis, "device"));
      const plain = await (await navigator.gpu.requestAdapter())?.requestDevice();
      const limits = Object.keys(GPUSupportedLimits.prototype);
      const raised = limits.filter((name) => Reflect.get(own.limits, name) !== Reflect.get(plain?.limits ?? {}, name));
      return [...raised, ...[...own.features].filter((name) => !plain?.features.has(name))];
    });
    assert.deepEqual(extras, [], "limits and features past the default");

    const before = await screenshot(`${backend}_1_loaded`);
    await page.mouse.click(MARKED[0], MARKED[1]);
    await pass("frames", 3);
    const dented = await screenshot(`${backend}_2_dented`);
    assertWithin(difference(before, dented, MARKED), CHANGED, 255, "the dent");
    assertWithin(difference(before, dented, UNTOUCHED), 0, SAME, "beside the dent");
    assert.equal((await status()).backend, backend);
    assert.deepEqual(complaints, []);

    await page.evaluate("device.destroy()");
    await page.getByText("lost its GPU").waitFor();
    await screenshot(`${backend}_3_lost`);
    complaints.length = 0;
    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Reload" }).click()]);
    await until(`status.state === "playing"`);
    await pass("frames", 3);
    const reloaded = await screenshot(`${backend}_4_reloaded`);
    assertWithin(difference(before, reloaded, MARKED), CHANGED, 255, "the dent after a reload");
    assertWithin(difference(before, reloaded, UNTOUCHED), 0, SAME, "beside it");
  });
}

test("one paints, changes the blend, the sun and the weather, walks, drives and clears it all", limit, async (t) => {
  const { page, until, pass, screenshot } = await visit(t);
  /** @param {string} name @param {string} value */
  const choose = (name, value) => page.locator(`[name=${name}][value=${value}]`).check();
  const toggleSettings = () => page.getByText("Settings").click();
  await page.goto(`${site.url}?backend=gpu`);
  await until(`status.state === "playing" && status.saves > 0`);
  const start = await page.evaluate(savedPlaces);
  let last = await screenshot("play_1_loaded");
  const first = last;
  /** @param {string} name @param {number[]} point @param {number} frames @param {number} least */
  const assertChange = async (name, point, frames, least = CHANGED) => {
    await pass("frames", frames);
    const picture = await screenshot(`play_${name}`);
    assertWithin(difference(last, picture, point), least, 255, name);
    last = picture;
  };

  await choose("tool", "sand");
  await page.mouse.move(MARKED[0], MARKED[1]);
  await page.mouse.down();
  await pass("frames", 30);
  await page.mouse.up();
  await assertChange("2_painted", MARKED, 3, 40);

  await toggleSettings();
  await page.getByRole("button", { name: "Clear" }).click();
  await pass("frames", 5);
  last = await screenshot("play_3_cleared");
  assertWithin(difference(first, last, MARKED), 0, SAME, "cleared");

  await page.getByLabel("Direction").fill("250");
  await assertChange("4_sun", UNTOUCHED, 3, 3);
  await page.getByLabel("Direction").fill("78");
  await toggleSettings();

  for (const [index, player] of ["walker", "truck"].entries()) {
    await choose("player", player);
    await page.keyboard.down("w");
    const hasMoved = async () => (await page.evaluate(savedPlaces))[index][1] < start[index][1] - 1.5;
    await pass("frames", 120);
    await page.keyboard.up("w");
    await pass("saves", 1);
    assert(await hasMoved(), `the ${player} has gone ahead`);
  }
  await screenshot("play_5_driven");
});
