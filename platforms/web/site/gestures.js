// Turns keys, the mouse, fingers and the stick into what the app reads in each frame.

import { element } from "./dom.js";

/** @typedef {[number, number]} Pair */
/** @typedef {{ at: Pair, isFirst: boolean }} Touch */

/** @type {Record<string, Pair>} */
const KEYS = {
  KeyW: [0, 1],
  KeyA: [-1, 0],
  KeyS: [0, -1],
  KeyD: [1, 0],
  ArrowUp: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, -1],
  ArrowRight: [1, 0],
};
const RADIANS_A_PIXEL = 0.006;
/** Milliseconds that a finger waits for a second one before it marks the ground. */
const PATIENCE = 120;

/** @type {Set<string>} */
const keys = new Set();
/** @type {Map<number, Pair>} Where each pointer on the picture is, in pixels. */
const pointers = new Map();
/** @type {{ from: Pair | undefined, at: Pair, dueAt: number } | undefined} `from` is set until it has begun. */
let stroke;
/** @type {Pair} */
let stick = [0, 0];
let gathered = nothing();

/** @returns {{ touches: Touch[], turn: Pair, zoom: number }} */
function nothing() {
  return { touches: [], turn: [0, 0], zoom: 0 };
}

/** @param {PointerEvent} event @returns {Pair} */
function shareOfView({ clientX, clientY }) {
  return [clientX / innerWidth, clientY / innerHeight];
}

function advanceStroke() {
  if (!stroke) return;
  if (stroke.from) gathered.touches.push({ at: stroke.from, isFirst: true });
  gathered.touches.push({ at: stroke.at, isFirst: false });
  stroke.from = undefined;
}

/** What has been done since the last call. */
export function take() {
  if (stroke && performance.now() >= stroke.dueAt) advanceStroke();
  const pushes = [stick, ...[...keys].map((key) => KEYS[key])];
  const sum = (/** @type {number} */ axis) => pushes.reduce((total, push) => total + push[axis], 0);
  const taken = { ...gathered, stick: [0, 1].map((axis) => Math.max(-1, Math.min(1, sum(axis)))) };
  gathered = nothing();
  return taken;
}

function spread() {
  const [a, b] = pointers.values();
  return b ? Math.max(1, Math.hypot(a[0] - b[0], a[1] - b[1])) : 1;
}

/** @param {() => boolean} hasTool */
function followPointers(hasTool) {
  const surface = element("#surface");
  surface.oncontextmenu = () => false;
  surface.onpointerdown = (event) => {
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    const [at, wait] = [shareOfView(event), event.pointerType === "touch" ? PATIENCE : 0];
    const marks = hasTool() && pointers.size === 1 && event.button === 0 && !event.shiftKey;
    stroke = marks ? { from: at, at, dueAt: performance.now() + wait } : undefined;
  };
  surface.onpointermove = (event) => {
    const [last, before] = [pointers.get(event.pointerId), spread()];
    if (!last) return;
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    if (stroke) {
      stroke.at = shareOfView(event);
    } else {
      gathered.turn[0] += ((event.clientX - last[0]) * RADIANS_A_PIXEL) / pointers.size;
      gathered.turn[1] += ((event.clientY - last[1]) * RADIANS_A_PIXEL) / pointers.size;
      gathered.zoom += Math.log(before / spread());
    }
  };
  surface.onpointerup = surface.onpointercancel = ({ type, pointerId }) => {
    if (type === "pointerup") advanceStroke();
    pointers.delete(pointerId);
    stroke = undefined;
  };
  surface.onwheel = (event) => {
    event.preventDefault();
    gathered.zoom += event.deltaY / 1000;
  };
}

function followStick() {
  const pad = element("#stick");
  const push = (/** @type {number} */ x, /** @type {number} */ y) => {
    const length = Math.max(1, Math.hypot(x, y));
    stick = [x / length, y / length];
    pad.style.cssText = `--x: ${stick[0]}; --y: ${stick[1]}`;
  };
  pad.onpointerdown = pad.onpointermove = ({ type, pointerId, clientX, clientY }) => {
    if (type === "pointerdown") pad.setPointerCapture(pointerId);
    if (!pad.hasPointerCapture(pointerId)) return;
    const { x, y, width } = pad.getBoundingClientRect();
    push((clientX - x - width / 2) / (width / 3), (y + width / 2 - clientY) / (width / 3));
  };
  pad.onlostpointercapture = () => push(0, 0);
}

/** @param {() => boolean} hasTool Without one, dragging turns the view. */
export function setUp(hasTool) {
  followPointers(hasTool);
  followStick();
  addEventListener("keydown", ({ code, target, ctrlKey, metaKey }) => {
    const isForControl = code.startsWith("Arrow") && target instanceof HTMLInputElement;
    if (code in KEYS && !isForControl && !ctrlKey && !metaKey) keys.add(code);
  });
  addEventListener("keyup", ({ code }) => keys.delete(code));
  addEventListener("blur", () => keys.clear());
}
