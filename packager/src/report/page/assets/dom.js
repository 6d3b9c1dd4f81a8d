// What the other scripts share. Text enters the document as text nodes and attribute values, never as markup.

/** @typedef {{graphs: Graph[], sizes: PackageSizes[]}} Drawn */
/** @typedef {Record<string, string | number>} Attributes */

const NUMBERS = new Intl.NumberFormat("en");
/** @type {Drawn} */
const drawn = JSON.parse(byId("drawn").textContent ?? "");

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) element.append(child);
  return element;
}

/** @type {(tag: string, attributes?: Attributes, children?: (Node | string)[]) => HTMLElement} */
const html = (tag, attributes = {}, children = []) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, children?: (Node | string)[]) => SVGElement} */
const svg = (tag, attributes = {}, children = []) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @param {(Node | string)[]} children
 * @param {() => void} onclick
 * @param {Attributes} attributes
 */
function button(children, onclick, attributes = {}) {
  return Object.assign(html("button", attributes, children), { onclick });
}

/** @param {number} size */
function bytes(size) {
  if (size < 1024) return `${size} B`;
  const power = Math.min(Math.floor(Math.log2(size) / 10), 4);
  return `${(size / 1024 ** power).toFixed(2)} ${"KMGT"[power - 1]}iB`;
}

/** @type {(number: number, noun: string) => string} */
const counted = (number, noun) => `${NUMBERS.format(number)} ${noun}${number === 1 ? "" : "s"}`;
