// Writes the playground's maps: heights, paint and where the snow lies.
// Usage: node valley.js FOLDER

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";

/** Metres along a side. */
const SIZE = 640;
const HEIGHT_RANGE = [-4, 116];

/** @typedef {(x: number, z: number) => number} Field */

/** From 0 at `from` smoothly to 1 at `to`. @type {(from: number, to: number, x: number) => number} */
const ramp = (from, to, x) => {
  const t = Math.min(1, Math.max(0, (x - from) / (to - from)));
  return t * t * (3 - 2 * t);
};

/** Perlin's gradient noise, from about -1 to 1. @type {Field} */
const noise = (x, z) => {
  const [column, row] = [Math.floor(x), Math.floor(z)];
  /** @type {Field} */
  const corner = (i, j) => {
    const seed = Math.imul(column + i, 0x27d4eb2d) ^ Math.imul(row + j, 0x165667b1);
    const angle = (Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d) / 2 ** 31) * Math.PI;
    const [dx, dz] = [x - column - i, z - row - j];
    return (dx * Math.cos(angle) + dz * Math.sin(angle)) * ramp(1, 0, Math.abs(dx)) * ramp(1, 0, Math.abs(dz));
  };
  return 1.7 * (corner(0, 0) + corner(1, 0) + corner(0, 1) + corner(1, 1));
};

/**
 * Octaves of noise, the largest `size` metres across, each turned against the last.
 * @param {number} x @param {number} z @param {number} size @param {number} octaves
 * @param {(value: number) => number} shape
 */
function rough(x, z, size, octaves, shape = (value) => value) {
  let [sum, u, v] = [0, x / size + size, z / size];
  for (let octave = 0; octave < octaves; octave++) {
    sum += shape(noise(u, v)) / 2 / 2.15 ** octave;
    [u, v] = [1.7 * u + 1.2 * v, 1.7 * v - 1.2 * u];
  }
  return sum;
}

/** Metres outside the river flat, or below 0 within it. @type {Field} */
const offTheFlat = (x, z) => {
  const off = (Math.hypot((x - 14.5) / 13, (z + 4) / 26) - 1) * 13;
  return off > 12 ? off : off + 1.6 * rough(x, z, 5, 3);
};

/** @type {Field} */
const sand = (x, z) => ramp(-2.6, -4.4, offTheFlat(x, z));

/** A stepped outcrop of a radius, from 0 to 1. @type {(x: number, z: number, radius: number) => number} */
const crag = (x, z, radius) => {
  const middle = 1 - Math.hypot(x, z) / radius;
  if (middle < -1.2) return 0;
  const inside = middle + 0.45 * rough(x, z, 0.7 * radius, 4);
  const ledge = (/** @type {number} */ from) => ramp(from, from + 0.2, inside + 0.15 * rough(x, z, (0.35 - from / 4) * radius, 3));
  return 0.16 * ramp(-0.6, 0.15, inside) + 0.28 * ledge(0) + 0.24 * ledge(0.2) + 0.18 * ledge(0.42) + 0.14 * ramp(0.4, 1, inside);
};

/** @type {Field} */
const height = (x, z) => {
  const rise = ramp(45, 330, Math.hypot(x - 20, 0.8 * (z + 15)));
  const crests = rough(x, z, 210, 7, (value) => (1.08 - Math.hypot(value, 0.08)) ** 2);
  const flat = ramp(5, -3, offTheFlat(x, z));
  const dunes = 0.5 * ramp(-5, -10, offTheFlat(x, z)) * (1 + Math.sin(0.55 * z + 0.3 * x + 2 * noise(x / 11, z / 11)));
  const floor = 0.55 * rough(x, z, 20, 3) * (1 - 0.8 * flat) - 0.25 * flat + dunes;
  const crags = 10 * crag(x + 21, z + 32, 15) + 19 * crag(x + 36, z + 78, 29) + 13 * crag(x - 48, z + 72, 22) + 11 * crag(x + 24, z - 44, 18);
  return floor + crags + 88 * rise * (0.05 + crests);
};

/**
 * @param {string} name @param {number} side @param {8 | 16} bitDepth
 * @param {(x: number, z: number) => number[]} sample One grey or three colours, from 0 to 1.
 */
function writeMap(name, side, bitDepth, sample) {
  const channels = sample(0, 0).length;
  const levels = new (bitDepth === 8 ? Uint8Array : Uint16Array)(side * side * channels);
  const metres = (/** @type {number} */ index) => (index / (side - 1) - 0.5) * SIZE;
  for (let index = 0; index < side * side; index++) {
    const values = sample(metres(index % side), metres(Math.floor(index / side)));
    levels.set(values.map((value) => Math.round(value * (2 ** bitDepth - 1))), index * channels);
  }
  const colorType = channels === 1 ? 0 : 2;
  const png = Object.assign(new PNG(), { width: side, height: side, data: Buffer.from(levels.buffer) });
  const options = /** @type {const} */ ({ bitDepth, colorType, inputColorType: colorType, inputHasAlpha: false });
  writeFileSync(join(folder, name), PNG.sync.write(png, options));
}

const [folder] = process.argv.slice(2);
const [low, high] = HEIGHT_RANGE;
writeMap("heights.png", 1025, 16, (x, z) => [(height(x, z) - low) / (high - low)]);
writeFileSync(join(folder, "heights.json"), JSON.stringify({ width: 1025, height: 1025, size: [SIZE, SIZE], height_range: HEIGHT_RANGE }));
writeMap("paint.png", 2049, 8, (x, z) => {
  const bare = ramp(0.6, -0.8, offTheFlat(x, z));
  return [1 - bare, sand(x, z), bare - sand(x, z)];
});
writeMap("snow.png", 2049, 8, (x, z) => [ramp(-0.6, 1, offTheFlat(x, z) - 5 * ramp(4, 14, x))]);
