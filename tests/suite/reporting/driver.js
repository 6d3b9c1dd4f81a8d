// What the tests do to a page: no more than a user can, which is to read, click and type.

/** @type {(selector: string) => Element[]} */
const all = (selector) => [...document.querySelectorAll(selector)];

/** @type {(selector: string) => string[]} */
const texts = (selector) => all(selector).map((each) => (each.textContent ?? "").trim().replace(/\s+/g, " "));

/** @type {(selector: string, text: string) => void} */
const click = (selector, text) =>
  void all(selector)[texts(selector).findIndex((each) => each.startsWith(text))].dispatchEvent(new MouseEvent("click"));

/** @param {string} value */
function search(value) {
  Object.assign(all("#search")[0], { value }).dispatchEvent(new InputEvent("input"));
}

/**
 * Replaces the page with the JSON of what `use` returns.
 * @param {() => unknown} use
 */
function answer(use) {
  const escape = (/** @type {string} */ special) => `\\u00${special.charCodeAt(0).toString(16)}`;
  document.documentElement.textContent = JSON.stringify(use()).replace(/[<>&]/g, escape);
}
