// The dependency graph, and the relations of the package that is selected in it.

/** @typedef {{kind: string, text: string, to: number[]}} Link */
/** @typedef {{name: string, version: string, summary: string, size: number, relations: Link[]}} GraphNode */
/** @typedef {{name: string, nodes: GraphNode[]}} Graph */
/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

const STRONG = ["pre-depends", "depends"];
const WEAK = ["recommends", "suggests"];
const NODE = { height: 42, gapBelow: 16, gapBeside: 56, padding: 11, letter: 7.2, longestLabel: 40 };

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
  const { columns, isImplied } = layers(strong);
  const { places, width, height } = placeNodes(nodes, columns);
  const edges = nodes.flatMap((node, from) =>
    linked(node, [...STRONG, ...WEAK]).map((to) => {
      const kind = !strong[from].includes(to) ? "weak" : isImplied(from, to) ? "implied" : "";
      return { from, to, element: svg("path", { class: `edge ${kind}`, d: curve(places[from], places[to]) }) };
    }),
  );
  const boxes = nodes.map((node, at) => nodeBox(node, places[at]));

  /** @param {number} [chosen] */
  const select = (chosen) => {
    const near = new Set([chosen]);
    for (const { from, to, element } of edges) {
      const touches = from === chosen || to === chosen;
      if (touches) near.add(from).add(to);
      element.classList.toggle("selected", touches);
      element.classList.toggle("unrelated", chosen !== undefined && !touches);
    }
    boxes.forEach((box, at) => {
      box.classList.toggle("selected", at === chosen);
      box.classList.toggle("unrelated", chosen !== undefined && !near.has(at));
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
  const step = NODE.height + NODE.gapBelow;
  const rows = Math.max(...columns.map((column) => column.length));
  /** @type {Rectangle[]} */
  const places = [];
  let x = 0;
  for (const column of columns.filter((column) => column.length)) {
    const letters = column.map((at) => labels(nodes[at])).flatMap(([name, more]) => [name.length, more.length * 0.8]);
    const width = Math.max(...letters) * NODE.letter + 2 * NODE.padding;
    const top = (rows - column.length) / 2;
    column.forEach((at, row) => (places[at] = { x, y: (top + row) * step, width, height: NODE.height }));
    x += width + NODE.gapBeside;
  }
  return { places, width: x - NODE.gapBeside, height: rows * step - NODE.gapBelow };
}

/**
 * From one box's side to the facing side of another. Edges that run backwards are set a little lower.
 * @param {Rectangle} from
 * @param {Rectangle} to
 */
function curve(from, to) {
  const forwards = from.x < to.x;
  const [y1, y2] = [from, to].map((box) => box.y + box.height / 2 + (forwards ? 0 : 10));
  const x1 = forwards ? from.x + from.width : from.x;
  const x2 = to.x < from.x ? to.x + to.width : to.x;
  const middle = from.x === to.x ? x1 - NODE.gapBeside / 2 : (x1 + x2) / 2;
  return `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`;
}

/**
 * @param {GraphNode} node
 * @param {Rectangle} place
 */
function nodeBox(node, { x, y, width, height }) {
  const texts = labels(node).map((text, line) => svg("text", { x: NODE.padding, y: 18 + 15 * line }, [text]));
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
