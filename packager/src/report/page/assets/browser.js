// Ties the treemap to the trail above it, and to the listing and the search beside it.

const ENTRIES_AT_A_TIME = 100;

/** @param {PackageSizes[]} packages */
function showFiles(packages) {
  const root = fileTree(packages);
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  /** @type {Item} */
  let current = root;
  /** @type {((query: string) => Item[]) | undefined} Made when it is first needed, so that the page opens sooner. */
  let find;

  /** @param {Item} folder */
  const open = (folder) => {
    current = folder;
    search.value = "";
    const above = lineage(folder).slice(0, -1).map((step) => button([step.name], () => open(step)));
    byId("trail").replaceChildren(...above, html("strong", {}, [folder.name]));
    drawTreemap(byId("treemap"), folder, open);
    showListing(folder.children ?? [], "here", open, (item) => item.remark);
  };

  search.oninput = () => {
    if (!search.value) return open(current);
    const whereItIs = (/** @type {Item} */ item) => [pathOf(item.parent ?? root), item.remark].filter(Boolean).join(" · ");
    find ??= fileSearch(root);
    showListing(find(search.value), "found", open, whereItIs);
  };
  byId("sizes-card").hidden = false;
  open(root);
  addEventListener("resize", () => drawTreemap(byId("treemap"), current, open));
}

/**
 * @param {Item[]} items Largest first.
 * @param {string} state Completes "3 files …".
 * @param {(folder: Item) => void} open
 * @param {(item: Item) => string} remark
 */
function showListing(items, state, open, remark) {
  const total = (/** @type {"size" | "files"} */ what) => items.reduce((sum, item) => sum + item[what], 0);
  byId("listing-title").textContent = `${counted(total("files"), "file")} ${state}, ${bytes(total("size"))}`;

  /** @param {Item} item */
  const entry = (item) => {
    const parts = [
      html("span", {}, [item.name]),
      html("span", { class: "figure muted" }, [bytes(item.size)]),
      html("small", {}, [item.children ? counted(item.files, "file") : remark(item)]),
      html("span", { class: "share", style: `width:${(100 * item.size) / (items[0].size || 1)}%; --hue:${item.hue}` }),
    ];
    return button(parts, () => open(item.children ? item : (item.parent ?? item)), { class: item.children ? "entry folder" : "entry" });
  };
  const listing = byId("listing");
  /** @param {number} start */
  const addFrom = (start) => {
    const end = start + ENTRIES_AT_A_TIME;
    listing.append(...items.slice(start, end).map(entry));
    if (end >= items.length) return;
    const showMore = () => {
      more.remove();
      addFrom(end);
    };
    const more = button([`Show more (${NUMBERS.format(items.length - end)} left)`], showMore, { class: "entry muted" });
    listing.append(more);
  };
  listing.replaceChildren();
  addFrom(0);
}
