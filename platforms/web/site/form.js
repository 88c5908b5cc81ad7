// The figure, the tool and the settings. The page's address can set any of them, as in `?backend=gpu`.

import { element } from "./dom.js";

/** The most pixels that are drawn. A phone's screen has more than its GPU can fill. */
const PIXELS = new Map([
  ["low", 0.9e6],
  ["medium", 2.1e6],
  ["high", 4.0e6],
]);

/** @type {HTMLFormElement} */
const form = element("#controls");
const inputs = [...form.querySelectorAll("input")];

/** @returns {Record<string, string | number>} */
export function values() {
  const chosen = inputs.filter(({ type, checked }) => type === "range" || checked);
  return Object.fromEntries(chosen.map((it) => [it.name, it.type === "range" ? it.valueAsNumber : it.value]));
}

/** @param {URLSearchParams} wanted Names and values that the form lacks change nothing. */
function set(wanted) {
  for (const input of inputs.filter(({ name }) => wanted.has(name))) {
    const value = wanted.get(input.name) ?? "";
    if (input.type === "range") input.value = value;
    else if (input.value === value) input.checked = true;
  }
}

function fitCanvas() {
  const pixels = innerWidth * innerHeight * devicePixelRatio ** 2;
  const scale = Math.sqrt(Math.max(1, pixels / (PIXELS.get(String(values().quality)) ?? pixels)));
  element("#view").style.setProperty("--scale", String(scale));
}

/** @param {boolean} isModest Whether the GPU is likely to be slow. */
export function setUp(isModest) {
  if (isModest) set(new URLSearchParams("quality=low"));
  set(new URLSearchParams(location.search));
  fitCanvas();
  addEventListener("resize", fitCanvas);
  form.addEventListener("change", ({ target }) => {
    const { name, dataset } = /** @type {HTMLInputElement} */ (target);
    const changed = name === "weather" ? [name, "overcast"] : [name];
    if (name === "weather") set(new URLSearchParams({ overcast: dataset.overcast ?? "0" }));
    // So a reload keeps them, and a link passes them on.
    const query = new URLSearchParams(location.search);
    changed.forEach((key) => query.set(key, String(values()[key])));
    history.replaceState(null, "", `?${query}`);
    fitCanvas();
  });
  // After a click the arrow keys move the figure again, and not the control.
  form.addEventListener("click", ({ target, detail }) => {
    if (detail > 0 && target instanceof HTMLElement) target.blur();
  });
}
