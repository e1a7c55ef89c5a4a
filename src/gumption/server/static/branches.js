// The nodes that the user has grown. Each is a path of steps from the root, and the link holds them all.

import { go, state } from "./link.js";

const MOST = 30; // grown nodes in one link

export function idOf(path) {
  return JSON.stringify(path);
}

/** In the order of growing, so the last is the active one. */
export function grownIds() {
  return state().getAll("grow").slice(-MOST);
}

/** Grow a node and make it the active one. If it is that already, fold it away again. */
export function toggle(path) {
  const id = idOf(path);
  const others = grownIds().filter((each) => each !== id);
  const folding = path.length && grownIds().at(-1) === id;
  const parent = idOf(path.slice(0, -1));
  const kept = others.filter((each) => each !== parent && !each.startsWith(`${id.slice(0, -1)},`));
  go({ grow: folding ? [...kept, parent] : [...others, id] });
}

/**
 * The tree under `node`. `childrenOf(node)` promises its possible children, each with a `step` that names it;
 * those marked `spare` are left out unless they are grown. All are kept as `node.all`.
 */
export async function grow(node, childrenOf, grown = grownIds()) {
  node.path ??= [];
  node.id = idOf(node.path);
  node.active = node.id === grown.at(-1);
  if (node.path.length && !grown.includes(node.id)) return node;
  node.all = await childrenOf(node);
  await Promise.all(
    node.all.map((child) =>
      grow(Object.assign(child, { parent: node, path: [...node.path, child.step] }), childrenOf, grown),
    ),
  );
  node.children = node.all.filter((child) => child.all || !child.spare);
  return node;
}

export function nodesOf(tree) {
  return [tree, ...(tree.children ?? []).flatMap(nodesOf)];
}
