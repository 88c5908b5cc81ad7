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
const [SAND_AND_MUD, WALKERS_SHADOW] = [
  [585, 232],
  [200, 268],
];
/** Levels of 255 by which a mark changes the picture around it at the least, and no mark at the most. */
const [CHANGED, SAME] = [8, 1];

/** @param {number} found @param {number} least @param {number} most @param {string} what */
function assertWithin(found, least, most, what) {
  assert(least <= found && found <= most, `${what}: ${found} is not within ${least} to ${most}`);
}

/** The first save comes once the soil has settled. */
const AT_REST = `status.state === "playing" && status.saves > 0`;

/** @param {import("playwright-core").Page} page @param {string} name @param {string} value */
async function choose(page, name, value) {
  const input = page.locator(`[name=${name}][value=${value}]`);
  const isSetting = !(await input.isVisible());
  if (isSetting) await page.getByText("Settings").click();
  await input.check();
  if (isSetting) await page.getByText("Settings").click();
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
    await page.goto(site.url);
    await until(AT_REST);
    await choose(page, "backend", backend);
    await until(`status.backend === "${backend}"`);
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
    assert.equal((await status()).backend, backend);
    const reloaded = await screenshot(`${backend}_4_reloaded`);
    assertWithin(difference(before, reloaded, MARKED), CHANGED, 255, "the dent after a reload");
    assertWithin(difference(before, reloaded, UNTOUCHED), 0, SAME, "beside it");
  });
}

test("one paints, reloads, changes the blend, the sun and the weather, walks, drives and clears it all", limit, async (t) => {
  const { page, until, pass, screenshot } = await visit(t);
  await page.goto(site.url);
  await until(AT_REST);
  const start = await page.evaluate(savedPlaces);
  const first = await screenshot("play_1_loaded");
  let last = first;
  /** @param {string} name @param {number[]} point @param {number} least */
  const assertChange = async (name, point, least) => {
    await pass("frames", 3);
    const picture = await screenshot(`play_${name}`);
    assertWithin(difference(last, picture, point), least, 255, name);
    last = picture;
  };

  await choose(page, "tool", "sand");
  await page.mouse.move(MARKED[0], MARKED[1]);
  await page.mouse.down();
  await pass("frames", 30);
  await page.mouse.up();
  await pass("saves", 1);
  await page.reload();
  await until(AT_REST);
  await assertChange("2_painted_and_reloaded", MARKED, 40);
  await choose(page, "blend", "linear");
  await assertChange("3_blend", SAND_AND_MUD, SAME);
  await choose(page, "blend", "painted");
  await choose(page, "weather", "snow");
  await pass("frames", 150);
  await assertChange("4_snowed", SAND_AND_MUD, 60);
  await choose(page, "weather", "calm");

  await page.getByText("Settings").click();
  await page.getByRole("button", { name: "Clear" }).click();
  await pass("frames", 10);
  last = await screenshot("play_5_cleared");
  assertWithin(difference(first, last, MARKED), 0, SAME, "cleared");
  await page.getByLabel("Direction").fill("250");
  await assertChange("6_sun", WALKERS_SHADOW, CHANGED);
  await page.getByText("Settings").click();

  for (const [index, player] of ["walker", "truck"].entries()) {
    await choose(page, "player", player);
    await page.keyboard.down("w");
    await pass("frames", 35);
    await page.keyboard.up("w");
    await pass("saves", 1);
    const z = (await page.evaluate(savedPlaces))[index][1];
    assertWithin(start[index][1] - z, 1, 100, `metres that the ${player} has gone`);
  }
  await screenshot("play_7_driven");
});

test("on a phone a tap dents, two fingers turn the view and the stick walks", limit, async (t) => {
  const viewport = { width: 360, height: 720 };
  const { page, until, pass, screenshot } = await visit(t, { viewport, isMobile: true, hasTouch: true });
  const protocol = await page.context().newCDPSession(page);
  /** @param {"touchStart" | "touchMove" | "touchEnd"} type @param {number[][]} points */
  const touch = (type, ...points) =>
    protocol.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
  await page.goto(site.url);
  await until(AT_REST);
  const [before, tapped] = [await screenshot("phone_1_loaded"), [70, 490]];
  await page.touchscreen.tap(tapped[0], tapped[1]);
  await pass("frames", 3);
  assertWithin(difference(before, await screenshot("phone_2_dented"), tapped), CHANGED, 255, "the dent");

  // A quarter turn to the right, so that ahead is +x.
  await touch("touchStart", [40, 250], [40, 350]);
  await touch("touchMove", [302, 250], [302, 350]);
  await touch("touchEnd");
  const stick = await page.locator("#stick").boundingBox();
  assert(stick);
  await touch("touchStart", [stick.x + stick.width / 2, stick.y + 10]);
  await pass("frames", 35);
  await touch("touchEnd");
  await pass("saves", 1);
  const [[x, , yaw]] = await page.evaluate(savedPlaces);
  assertWithin(x, 1, 100, "the walker's x");
  assertWithin(yaw, -1.7, -1.45, "its yaw");
  await screenshot("phone_3_walked");
});
