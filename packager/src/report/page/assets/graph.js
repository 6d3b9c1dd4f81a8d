// The dependency graph, and the relations of the package that is selected in it.

/** @typedef {{kind: string, text: string, to: number[]}} Link */
/** @typedef {{name: string, version: string, summary: string, size: number, relations: Link[]}} GraphNode */
/** @typedef {{name: string, nodes: GraphNode[]}} Graph */
/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

const STRONG = ["pre-depends", "depends"];
const WEAK = ["recommends", "suggests"];
const LABEL_FONTS = ["600 13px", "400 11px"];
const NODE = { height: 42, gapBelow: 16, gapBeside: 48, padding: 11, longestLabel: 40 };

/** @param {Graph[]} graphs */
function showGraphs(graphs) {
  byId(graphs.length ? "graph-card" : "no-graph").hidden = false;
  const buttons = graphs.map((graph, chosen) =>
    button([graph.name], () => {
      buttons.forEach((each, at) => each.setAttribute("aria-pressed", String(at === chosen)));
      drawGraph(graph.nodes);
    }),
  );
  byId("graph-sets").replaceChildren(...buttons);
  buttons[0]?.click();
}

/** @type {(node: GraphNode, kinds: string[]) => number[]} */
const linked = (node, kinds) => [...new Set(node.relations.flatMap((link) => (kinds.includes(link.kind) ? link.to : [])))];

/** @type {(node: GraphNode) => string[]} */
const labels = (node) =>
  [node.name, `${node.version} · ${bytes(node.size)}`].map((text) =>
    text.length > NODE.longestLabel ? `${text.slice(0, NODE.longestLabel - 1)}…` : text,
  );

/** @param {GraphNode[]} nodes */
function drawGraph(nodes) {
  const strong = nodes.map((node) => linked(node, STRONG));
  const { columnOf, isImplied } = layers(strong);
  const links = nodes.flatMap((node, from) =>
    linked(node, [...STRONG, ...WEAK]).map((to) => {
      return { from, to, kind: !strong[from].includes(to) ? "weak" : isImplied(from, to) ? "implied" : "strong" };
    }),
  );
  const shown = links.filter((link) => link.kind !== "implied");
  const { columns, routes } = arrange(columnOf, shown);
  const { places, width, height } = placeNodes(nodes, columns);
  const edges = shown.map(({ from, to, kind }, at) => {
    return { from, to, element: svg("path", { class: `edge ${kind}`, d: curve(routes[at].map((stop) => places[stop])) }) };
  });
  const boxes = nodes.map((node, at) => nodeBox(node, places[at]));

  /** @param {number} [chosen] */
  const select = (chosen) => {
    const near = new Set(links.flatMap(({ from, to }) => (from === chosen ? [to] : to === chosen ? [from] : [])));
    for (const { from, to, element } of edges) {
      const touches = from === chosen || to === chosen;
      element.classList.toggle("selected", touches);
      element.classList.toggle("unrelated", chosen !== undefined && !touches);
    }
    boxes.forEach((box, at) => {
      box.classList.toggle("selected", at === chosen);
      box.classList.toggle("unrelated", chosen !== undefined && at !== chosen && !near.has(at));
      box.onclick = () => select(at === chosen ? undefined : at);
      box.onkeydown = (event) => void (event.key === "Enter" && select(at));
    });
    const details = chosen === undefined ? outsideNeeds(nodes) : relationsOf(nodes, chosen, select);
    byId("graph-details").replaceChildren(html("div", {}, details));
  };

  const marker = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" };
  const arrow = svg("marker", marker, [svg("path", { d: "M0 0.5L8 4L0 7.5z" })]);
  // A wide graph shrinks to fit, but scrolls before its text gets too small.
  const frame = { viewBox: `0 0 ${width} ${height}`, style: `width: clamp(${width * 0.72}px, 100%, ${width}px)` };
  byId("graph").replaceChildren(svg("svg", frame, [arrow, ...edges.map((edge) => edge.element), ...boxes]));
  select();
}

/**
 * @param {GraphNode[]} nodes
 * @param {number[][]} columns
 */
function placeNodes(nodes, columns) {
  const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  const { fontFamily } = getComputedStyle(document.body);
  /** @type {(text: string, line: number) => number} */
  const widthOf = (text, line) => Object.assign(ruler, { font: `${LABEL_FONTS[line]} ${fontFamily}` }).measureText(text).width;
  /** @type {(stop: number) => number} A lane is a line. */
  const heightOf = (stop) => (nodes[stop] ? NODE.height : 0);
  const heights = columns.map((column) => column.reduce((sum, stop) => sum + heightOf(stop) + NODE.gapBelow, -NODE.gapBelow));
  const height = Math.max(...heights);
  /** @type {Rectangle[]} */
  const places = [];
  let x = 0;
  columns.forEach((column, at) => {
    const widths = column.flatMap((stop) => (nodes[stop] ? labels(nodes[stop]).map(widthOf) : []));
    const width = Math.max(0, ...widths) + 2 * NODE.padding;
    let y = (height - heights[at]) / 2;
    for (const stop of column) {
      places[stop] = { x, y, width, height: heightOf(stop) };
      y += heightOf(stop) + NODE.gapBelow;
    }
    x += width + NODE.gapBeside;
  });
  return { places, width: x - NODE.gapBeside, height };
}

/**
 * From the first box to the last, along the lanes between them. An edge that runs backwards is set a little lower.
 * @param {Rectangle[]} stops
 */
function curve(stops) {
  const hops = stops.slice(1).map((to, at) => {
    const from = stops[at];
    const forwards = from.x < to.x;
    const [y1, y2] = [from, to].map((box) => box.y + box.height / 2 + (forwards ? 0 : 7));
    const x1 = forwards ? from.x + from.width : from.x;
    const x2 = to.x < from.x ? to.x + to.width : to.x;
    const middle = from.x === to.x ? x1 - NODE.gapBeside / 2 : (x1 + x2) / 2;
    return `${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`;
  });
  return `M${hops.join("L")}`;
}

/**
 * @param {GraphNode} node
 * @param {Rectangle} place
 */
function nodeBox(node, { x, y, width, height }) {
  const texts = labels(node).map((text, line) => {
    const [weight, size] = LABEL_FONTS[line].split(" ");
    return svg("text", { x: NODE.padding, y: 18 + 15 * line, "font-weight": weight, "font-size": size }, [text]);
  });
  const attributes = { class: "node", transform: `translate(${x} ${y})`, tabindex: 0, role: "button" };
  return svg("g", attributes, [svg("title", {}, [node.name]), svg("rect", { width, height, rx: 6 }), ...texts]);
}

/** @type {(title: string, lines: HTMLElement[]) => HTMLElement[]} */
const titled = (title, lines) => (lines.length ? [html("h4", {}, [title]), ...lines] : []);

/** @param {GraphNode[]} nodes */
function outsideNeeds(nodes) {
  const own = new Set(nodes.flatMap((node) => node.relations).flatMap((link) => (link.kind === "provides" ? [link.text] : [])));
  const links = nodes.flatMap((node) => node.relations).filter((link) => STRONG.includes(link.kind));
  const outside = links.filter((link) => !link.to.length && !own.has(link.text)).map((link) => link.text);
  return [
    html("h3", {}, [counted(nodes.length, "package")]),
    html("p", { class: "muted" }, ["Select one to see its relations."]),
    ...titled("needed from outside the release", [...new Set(outside)].sort().map((text) => html("code", {}, [text]))),
  ];
}

/**
 * @param {GraphNode[]} nodes
 * @param {number} chosen
 * @param {(node: number) => void} select
 */
function relationsOf(nodes, chosen, select) {
  const { name, summary, relations } = nodes[chosen];
  /** @param {Link} link */
  const line = ({ text, to }) => (to.length ? button([text], () => select(to[0])) : html("code", {}, [text]));
  const kinds = [...new Set(relations.map((link) => link.kind))];
  const users = nodes.flatMap((node, at) => (linked(node, STRONG).includes(chosen) ? [button([node.name], () => select(at))] : []));
  return [
    html("h3", {}, [name]),
    html("p", { class: "muted" }, [summary]),
    ...kinds.flatMap((kind) => titled(kind, relations.filter((link) => link.kind === kind).map(line))),
    ...titled("needed by", users),
  ];
}
