// A graph's call tree, from the root or from the leaves. Children are worked out when they are first wanted, since an
// inverted tree can be far larger than the profile.

function treeNode(parent, name, members) {
  return { parent, name, members, depth: parent ? parent.depth + 1 : 0, total: 0, base: 0, own: 0, children: null };
}

/** Each node's own value plus those of its descendants. */
function accumulated(graph, own) {
  const totals = Float64Array.from(own);
  for (let index = totals.length - 1; index > 0; index--) totals[graph.parents[index]] += totals[index];
  return totals;
}

function withChildren(root, expand) {
  const widestFirst = nodes => nodes.filter(node => node.total > 0).sort((a, b) => b.total - a.total);
  return { root, children: node => (node.children ??= widestFirst(expand(node))) };
}

function topDownTree(graph) {
  const [totals, bases] = [accumulated(graph, graph.own), accumulated(graph, graph.base ?? [0])];
  const below = graph.parents.map(() => []);
  graph.parents.forEach((parent, index) => index && below[parent].push(index));
  const node = (parent, index) => Object.assign(
    treeNode(parent, graph.functions[index], below[index]),
    { total: totals[index], base: bases[index], own: graph.own[index] },
  );
  return withChildren(node(null, 0), parent => parent.members.map(index => node(parent, index)));
}

/** A node's members are pairs: the stack whose own value it counts, and the next caller of that stack to visit. */
function invertedTree(graph) {
  const count = (node, stack, next) => {
    node.total += graph.own[stack];
    node.base += graph.base?.[stack] ?? 0;
    node.members.push(stack, next);
  };
  const root = treeNode(null, 0, []);
  graph.own.forEach((own, stack) => (own || graph.base?.[stack]) && count(root, stack, stack));
  return withChildren(root, parent => {
    const callers = new Map();
    for (let at = 0; at < parent.members.length; at += 2) {
      const next = parent.members[at + 1];
      if (next === 0) continue;
      const name = graph.functions[next];
      if (!callers.has(name)) callers.set(name, treeNode(parent, name, []));
      count(callers.get(name), parent.members[at], graph.parents[next]);
    }
    return [...callers.values()];
  });
}

/** The value of the stacks that have a matching function anywhere, each counted once. */
function matchingTotal(graph, matches) {
  const inside = new Uint8Array(graph.own.length);
  let total = 0;
  for (let index = 1; index < inside.length; index++) {
    inside[index] = inside[graph.parents[index]] || matches[graph.functions[index]];
    if (inside[index]) total += graph.own[index];
  }
  return total;
}
