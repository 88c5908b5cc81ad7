// Loads the app, and answers it. `../src/page.rs` has the other side.

import { element } from "./dom.js";
import * as form from "./form.js";
import * as gestures from "./gestures.js";
import init, { generateTextures, start } from "./playground.js";
import * as storage from "./storage.js";

/** Those that the scene uses. */
const TEXTURES = ["snow", "sand", "mud", "grass", "rock"];
/** Frames in a row that must be complete, since the first ones lack pipelines. */
const SETTLING = 3;

/** `state` is `loading`, `playing` or `stopped`. Tests also read the counts of `frames` and `saves`. */
const status = Object.assign(document.body.dataset, { frames: "0", saves: "0" });

/** @param {number} share @param {string} message */
function showProgress(share, message) {
  if (status.state !== "loading") return;
  element("progress").setAttribute("value", String(share));
  element("#message").textContent = message;
}

/** @param {string} message @param {unknown} cause */
function stop(message, cause = "") {
  if (status.state === "stopped") return;
  status.state = "stopped";
  element("#message").textContent = message;
  element("#cause").textContent = String(cause);
}

/** Aborted when the app ends. Callbacks that it still awaited then throw, which would hide the real cause. */
const running = new AbortController();

let noticeTimer = 0;

/** @param {string} message */
function notify(message) {
  element("#notice").textContent = message;
  clearTimeout(noticeTimer);
  noticeTimer = window.setTimeout(() => (element("#notice").textContent = ""), 6000);
}

/** Lets the browser paint before work that holds it up. */
function paint() {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

/** @param {string} name */
async function download(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name}: ${response.status} ${response.statusText}`);
  return response;
}

async function loadCode() {
  // A response gives only its compressed length.
  const [sizes, code] = await Promise.all([download("sizes.json"), download("playground_bg.wasm")]);
  const { wasm: total } = await sizes.json();
  let bytes = 0;
  const counter = new TransformStream({
    transform(chunk, controller) {
      bytes += chunk.length;
      showProgress((0.5 * bytes) / total, "Downloading");
      controller.enqueue(chunk);
    },
  });
  const headers = { "Content-Type": "application/wasm" };
  await init({ module_or_path: new Response(code.body?.pipeThrough(counter), { headers }) });
}

/** @returns {import("./playground.js").Page} */
function page() {
  let [isReset, completeFrames, lastSave] = [false, 0, Promise.resolve()];
  element("#reset").onclick = () => (isReset = true);
  return {
    input() {
      const [settings, done] = [form.values(), gestures.take()];
      const input = JSON.stringify({ ...done, settings, tool: settings.tool, isReset });
      isReset = false;
      if (done.touches.length > 0 || done.stick.some(Boolean)) document.body.classList.add("played");
      return input;
    },
    frame(isComplete, backend) {
      Object.assign(status, { backend, frames: Number(status.frames) + 1 });
      completeFrames = isComplete ? completeFrames + 1 : 0;
      showProgress(0.95, "Compiling shaders");
      if (status.state === "loading" && completeFrames >= SETTLING) status.state = "playing";
    },
    store(tracks, places) {
      lastSave = storage.write({ tracks, places }).then(
        () => void Object.assign(status, { saves: Number(status.saves) + 1 }),
        (error) => notify(`Your tracks are not saved: ${error}`),
      );
    },
    notify,
    async stop(isGpuLost, cause) {
      running.abort();
      await lastSave;
      const lost = "The browser has lost its GPU. Reload to go on.";
      stop(isGpuLost ? lost : "The playground has stopped.", cause);
    },
  };
}

async function main() {
  if (!isSecureContext) return stop("WebGPU works only over HTTPS or on localhost, and this page came over neither.");
  if (!navigator.gpu) return stop("This browser has no WebGPU, which the playground needs. Try a recent Chrome or Edge.");
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) return stop("This browser has WebGPU, but no GPU that it may use. Check that graphics acceleration is on.");
  form.setUp(adapter.info.isFallbackAdapter || matchMedia("(pointer: coarse)").matches);
  gestures.setUp(() => form.values().tool !== "look");

  await loadCode();
  for (const [index, name] of TEXTURES.entries()) {
    showProgress(0.5 + (0.35 * index) / TEXTURES.length, `Making ${name}`);
    await paint();
    generateTextures(name);
  }
  showProgress(0.85, "Shaping the valley");
  const save = await storage.read().catch((error) => notify(`Your last tracks did not load: ${error}`));
  start(page(), save?.tracks, save?.places);
}

element("#reload").onclick = () => location.reload();
const { signal } = running;
addEventListener("error", ({ message }) => stop("The playground has stopped.", message), { signal });
addEventListener("unhandledrejection", ({ reason }) => stop("The playground has stopped.", reason), { signal });
main().catch((error) => stop("The playground did not load.", error));
