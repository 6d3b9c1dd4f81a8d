// Draws a folder as nested boxes whose areas are their sizes.
// What would be too small to see is merged into one box, so the screen bounds the work, and not the release.

const BOX = { smallestArea: 260, mostInFolder: 150, heading: 19, inset: 3, deepest: 3 };

/**
 * @param {HTMLElement} frame
 * @param {Item} folder
 * @param {(folder: Item) => void} open
 */
function drawTreemap(frame, folder, open) {
  const boxes = document.createDocumentFragment();
  /** @type {(parent: Item, area: Rectangle, depth: number) => void} */
  const draw = (parent, area, depth) => {
    const items = visibleItems(parent, area);
    squarify(items.map((item) => item.size), area).forEach((place, at) => {
      const item = items[at];
      boxes.append(Object.assign(treemapBox(item, place, depth), { onclick: () => open(item.children ? item : parent) }));
      const width = place.width - 2 * BOX.inset;
      const height = place.height - BOX.heading - BOX.inset;
      if (item.children && depth < BOX.deepest && width > 80 && height > 30) {
        draw(item, { x: place.x + BOX.inset, y: place.y + BOX.heading, width, height }, depth + 1);
      }
    });
  };
  draw(folder, { x: 0, y: 0, width: frame.clientWidth, height: frame.clientHeight }, 0);
  frame.replaceChildren(boxes);
}

/**
 * The children that are large enough, and one item without a parent for the others.
 * @param {Item} folder
 * @param {Rectangle} area
 * @returns {Item[]}
 */
function visibleItems({ children = [], size, files, hue }, area) {
  const smallest = Math.max(1, (size * BOX.smallestArea) / (area.width * area.height));
  const shown = children.slice(0, BOX.mostInFolder).filter((child) => child.size >= smallest);
  const rest = { name: "", size, files, hue, remark: "" };
  for (const child of shown) {
    rest.size -= child.size;
    rest.files -= child.files;
  }
  rest.name = counted(rest.files, shown.length ? "other file" : "file");
  return rest.size ? [...shown, rest] : shown;
}

/**
 * @param {Item} item
 * @param {Rectangle} place
 * @param {number} depth
 */
function treemapBox(item, { x, y, width, height }, depth) {
  const attributes = {
    class: `box ${item.children ? "folder" : item.parent ? "file" : "rest"}`,
    style: `left:${x}px; top:${y}px; width:${width}px; height:${height}px; --hue:${item.hue}; --depth:${depth}`,
    title: `${pathOf(item) || item.name}\n${bytes(item.size)}\n${item.remark}`.trim(),
  };
  const label = width > 120 ? [item.name, html("small", {}, [bytes(item.size)])] : [item.name];
  return html("div", attributes, width > 36 && height > 18 ? label : []);
}

/**
 * Divides `area` in proportion to `sizes`, by Bruls, Huizing and van Wijk's method: boxes join a strip along
 * the shorter side for as long as that makes the strip's thinnest box squarer.
 * @param {number[]} sizes
 * @param {Rectangle} area
 */
function squarify(sizes, area) {
  /** @type {(numbers: number[]) => number} */
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const scale = (area.width * area.height) / sum(sizes);
  const waiting = sizes.map((size) => size * scale);
  let { x, y, width, height } = area;
  /** @type {Rectangle[]} */
  const places = [];
  while (waiting.length) {
    const side = Math.min(width, height);
    /** @param {number} length */
    const thinness = (length) => {
      const strip = waiting.slice(0, length);
      const square = (sum(strip) / side) ** 2;
      return Math.max(square / Math.min(...strip), Math.max(...strip) / square);
    };
    let length = 1;
    while (length < waiting.length && thinness(length + 1) <= thinness(length)) length++;

    const strip = waiting.splice(0, length);
    const breadth = sum(strip) / side;
    const isUpright = width >= height;
    let along = 0;
    for (const extent of strip.map((part) => part / breadth)) {
      places.push(isUpright ? { x, y: y + along, width: breadth, height: extent } : { x: x + along, y, width: extent, height: breadth });
      along += extent;
    }
    if (isUpright) [x, width] = [x + breadth, width - breadth];
    else [y, height] = [y + breadth, height - breadth];
  }
  return places;
}
