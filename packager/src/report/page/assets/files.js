// The release as one tree: packages, their folders and their files.

/** @typedef {{name: string, folders: Record<string, [name: string, size: number, remark: string][]>}} PackageSizes */

/**
 * @typedef {object} Item
 * @property {string} name
 * @property {number} size
 * @property {number} files How many files it is or holds.
 * @property {number} hue Its package's colour.
 * @property {string} remark
 * @property {Item} [parent]
 * @property {Item[]} [children] Largest first. A file has none.
 */

/** @type {(name: string, hue: number) => Item & {children: Item[]}} */
const emptyFolder = (name, hue) => ({ name, size: 0, files: 0, hue, remark: "", children: [] });

/** @param {PackageSizes[]} packages */
function fileTree(packages) {
  const root = emptyFolder("All packages", 0);
  // Steps of the golden angle keep any number of hues apart.
  root.children = packages.map((each, at) => packageTree(each, (250 + at * 137.5) % 360));
  settle(root, 0);
  return root;
}

/**
 * @param {PackageSizes} sizes
 * @param {number} hue
 */
function packageTree({ name, folders }, hue) {
  const top = emptyFolder(name, hue);
  const known = new Map([["", top]]);
  /** @type {(path: string) => typeof top} */
  const folderAt = (path) => {
    let folder = known.get(path);
    if (!folder) {
      const slash = path.lastIndexOf("/");
      known.set(path, (folder = emptyFolder(path.slice(slash + 1), hue)));
      folderAt(path.slice(0, Math.max(slash, 0))).children.push(folder);
    }
    return folder;
  };
  for (const [path, files] of Object.entries(folders)) {
    const { children } = folderAt(path);
    for (const [name, size, remark] of files) children.push({ name, size, files: 1, hue, remark });
  }
  return top;
}

/**
 * Sums and sorts a folder. Below the packages, a folder that holds nothing but one folder merges with it.
 * @param {Item} item
 * @param {number} depth
 */
function settle(item, depth) {
  while (depth > 1 && item.children?.length === 1 && item.children[0].children) {
    item.name += `/${item.children[0].name}`;
    item.children = item.children[0].children;
  }
  for (const child of item.children ?? []) {
    child.parent = item;
    settle(child, depth + 1);
    item.size += child.size;
    item.files += child.files;
  }
  item.children?.sort((a, b) => b.size - a.size);
}

/**
 * From the root down to `item`.
 * @param {Item} item
 * @returns {Item[]}
 */
function lineage(item) {
  return item.parent ? [...lineage(item.parent), item] : [item];
}

/** @type {(item: Item) => string} */
const pathOf = (item) => lineage(item).slice(1).map((step) => step.name).join("/");

/**
 * A search for the files whose path or remark holds every word of a query, largest first.
 * @param {Item} root
 * @returns {(query: string) => Item[]}
 */
function fileSearch(root) {
  /** @type {{item: Item, text: string}[]} */
  const index = [];
  /** @type {(item: Item, path: string) => unknown} */
  const add = (item, path) =>
    item.children
      ? item.children.forEach((child) => add(child, `${path}/${child.name}`))
      : index.push({ item, text: `${path} ${item.remark}`.toLowerCase() });
  add(root, "");
  index.sort((a, b) => b.item.size - a.item.size);
  return (query) => {
    const words = query.toLowerCase().split(/\s+/);
    return index.filter(({ text }) => words.every((word) => text.includes(word))).map(({ item }) => item);
  };
}
