/**
 * An element that the page is known to have.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} selector
 * @returns {T}
 */
export function element(selector) {
  return /** @type {T} */ (document.querySelector(selector));
}
