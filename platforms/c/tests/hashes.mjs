// `node hashes.mjs LIBRARY CHECK FILE` does what `hashes CHECK read FILE` does, with the library as WebAssembly.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";

const TICKS = 240;
const [library, check, file] = process.argv.slice(2);
const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(library)));
const memory = /** @type {WebAssembly.Memory} */ (exports.memory);
const functions = /** @type {Record<string, (...numbers: number[]) => number>} */ (exports);
const view = () => new DataView(memory.buffer);

// The library's allocator takes only pages that it has asked for itself.
let free = memory.grow(64) * 65536;
const end = memory.buffer.byteLength;

/**
 * Copies bytes into the library's memory, and returns their address.
 * @param {Uint8Array} bytes
 */
function copy(bytes) {
  const address = free;
  free += Math.ceil(bytes.length / 8) * 8;
  assert(free <= end);
  new Uint8Array(memory.buffer).set(bytes, address);
  return address;
}

/** @param {string} text */
const string = (text) => copy(Buffer.from(`${text}\0`));
const answer = copy(new Uint8Array(8));

/**
 * @param {string} name
 * @param {number[]} numbers
 */
function call(name, ...numbers) {
  if (functions[`trodden_${name}`](...numbers) === 0) return;
  const message = functions.trodden_last_error();
  const rest = Buffer.from(memory.buffer, message);
  throw new Error(rest.toString("utf8", 0, rest.indexOf(0)));
}

call("files_new", answer);
const files = view().getUint32(answer, true);
for (const name of readdirSync(`${check}/scene`)) {
  const bytes = readFileSync(`${check}/scene/${name}`);
  call("files_add", files, string(name), copy(bytes), bytes.length);
}
call("scene_load", string("check.ground.toml"), files, answer);
const scene = view().getUint32(answer, true);
const handles = copy(new Uint8Array(8));

function newGrounds() {
  call("scene_grounds", scene, handles, 2);
  return [0, 4].map((offset) => view().getUint32(handles + offset, true));
}

/**
 * @param {string} what
 * @param {number[]} grounds
 */
function compare(what, grounds) {
  const line = (/** @type {number} */ ground) =>
    ["ground_hash", "ground_fingerprint"].map((name) => {
      call(name, ground, answer);
      return view().getBigUint64(answer, true).toString(16).padStart(16, "0");
    });
  const lines = grounds.map((ground) => line(ground).join(" "));
  for (const found of lines) console.log(found, what);
  assert.deepEqual(lines, readFileSync(`${check}/hashes.txt`, "utf8").trim().split("\n"));
}

let grounds = newGrounds();
for (let tick = 0; tick < TICKS; tick++) {
  call("scene_play", scene, handles, 2, 0);
  for (const ground of grounds) call("ground_tick", ground, 0);
}
compare("played", grounds);

grounds = newGrounds();
for (let rest = readFileSync(file), entry = 0; rest.length > 0; entry++) {
  const bytes = rest.subarray(4, 4 + rest.readUint32LE());
  call(entry < 2 ? "ground_load" : "ground_apply", grounds[entry % 2], copy(bytes), bytes.length);
  rest = rest.subarray(4 + bytes.length);
}
compare("from a save and ticks", grounds);
