// Arranges a directed graph in columns, with every node to the left of those that it points at.
// A graph is a list that has, for each node, the nodes that it points at. It may have cycles.

/**
 * The graph without the edges that close a cycle, and for each node all that it then leads to.
 * @param {number[][]} graph
 */
function acyclic(graph) {
  /** @type {number[][]} */
  const edges = graph.map(() => []);
  /** @type {Set<number>[]} */
  const reach = [];
  const open = new Set();
  /** @param {number} node */
  const visit = (node) => {
    if (reach[node]) return;
    reach[node] = new Set();
    open.add(node);
    for (const next of graph[node].filter((next) => !open.has(next))) {
      visit(next);
      edges[node].push(next);
      reach[node].add(next);
      reach[next].forEach((further) => reach[node].add(further));
    }
    open.delete(node);
  };
  graph.forEach((_, node) => visit(node));
  return { edges, reach };
}

/**
 * Each node's column, and whether a longer path says all that an edge does.
 * @param {number[][]} graph
 * @returns {{columnOf: number[], isImplied: (from: number, to: number) => boolean}}
 */
function layers(graph) {
  const { edges, reach } = acyclic(graph);
  // A node leads to more than any node that it points at, so this order has those first.
  const order = graph.map((_, node) => node).sort((a, b) => reach[a].size - reach[b].size);
  const height = graph.map(() => 0);
  for (const node of order) height[node] = Math.max(0, ...edges[node].map((next) => height[next] + 1));
  // Each node then moves as near as it can to those that point at it, which shortens the edges.
  for (const node of [...order].reverse()) {
    const users = order.filter((user) => edges[user].includes(node));
    if (users.length) height[node] = Math.min(...users.map((user) => height[user])) - 1;
  }
  const tallest = Math.max(...height);
  return {
    columnOf: height.map((each) => tallest - each),
    isImplied: (from, to) => edges[from].some((next) => reach[next].has(to)),
  };
}

/**
 * Fills the columns. An edge gets a lane in each column that it crosses, so that it passes behind no node.
 * Lanes are numbered on from the nodes, and edges that end at one node share theirs.
 * @param {number[]} columnOf
 * @param {{from: number, to: number}[]} edges
 * @returns {{columns: number[][], routes: number[][]}} A route is an edge's ends, with its lanes between them.
 */
function arrange(columnOf, edges) {
  /** @type {number[][]} */
  const columns = Array.from({ length: Math.max(...columnOf) + 1 }, () => []);
  /** @type {number[][]} */
  const neighbours = [];
  /** @param {number} column */
  const addTo = (column) => {
    columns[column].push(neighbours.length);
    return neighbours.push([]) - 1;
  };
  columnOf.forEach(addTo);
  const lanes = new Map();
  const routes = edges.map(({ from, to }) => {
    const step = Math.sign(columnOf[to] - columnOf[from]);
    const crossed = Array.from({ length: Math.abs(columnOf[to] - columnOf[from]) - 1 }, (_, at) => columnOf[from] + step * (at + 1));
    for (const column of crossed) lanes.set(`${column} ${to}`, lanes.get(`${column} ${to}`) ?? addTo(column));
    return [from, ...crossed.map((column) => lanes.get(`${column} ${to}`)), to];
  });
  for (const [a, b] of routes.flatMap((route) => route.slice(1).map((next, at) => [route[at], next]))) {
    neighbours[a].push(b);
    neighbours[b].push(a);
  }
  untangle(columns, neighbours);
  return { columns, routes };
}

/**
 * Sorts each column, a few times over, by where its nodes' neighbours are, so that few edges cross.
 * @param {number[][]} columns
 * @param {number[][]} neighbours
 */
function untangle(columns, neighbours) {
  const row = neighbours.map(() => 0);
  /** @param {number[]} column */
  const place = (column) => column.forEach((node, at) => (row[node] = at - (column.length - 1) / 2));
  /** @param {number} node */
  const pull = (node) => neighbours[node].reduce((sum, other) => sum + row[other], 0) / neighbours[node].length;
  columns.forEach(place);
  for (let sweep = 0; sweep < 8; sweep++) {
    for (const column of columns) {
      const wanted = new Map(column.map((node) => [node, neighbours[node].length ? pull(node) : row.length]));
      place(column.sort((a, b) => Number(wanted.get(a)) - Number(wanted.get(b))));
    }
  }
}
