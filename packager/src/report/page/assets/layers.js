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
 * @param {number[][]} graph
 * @returns {{columns: number[][], isImplied: (from: number, to: number) => boolean}}
 */
function layers(graph) {
  const { edges, reach } = acyclic(graph);
  // A node leads to more than any node that it points at, so this order has those first.
  const order = graph.map((_, node) => node).sort((a, b) => reach[a].size - reach[b].size);
  const height = graph.map(() => 0);
  for (const node of order) height[node] = Math.max(0, ...edges[node].map((next) => height[next] + 1));
  // Each node then moves as near as it can to those that point at it, which shortens the edges.
  const users = graph.map((_, node) => order.filter((user) => edges[user].includes(node)));
  for (const node of [...order].reverse()) {
    if (users[node].length) height[node] = Math.min(...users[node].map((user) => height[user])) - 1;
  }
  const tallest = Math.max(0, ...height);
  const columns = Array.from({ length: tallest + 1 }, (_, at) => order.filter((node) => height[node] === tallest - at));
  untangle(columns, graph.map((_, node) => [...edges[node], ...users[node]]));
  return { columns, isImplied: (from, to) => edges[from].some((next) => reach[next].has(to)) };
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
