// Places a tree round its root. Each depth is a column, with a lane for its edges' labels, so nothing overlaps.

const SIZES = {
  root: { font: 19, line: 24, widest: 170, narrowest: 100, lines: 5, padding: [18, 14] },
  node: { font: 14, line: 17, widest: 160, narrowest: 150, lines: 3, padding: [11, 6] },
};
export const LABEL_FONT = 11.5;
const BEND = 54; // the width of an edge's curve; its label stands on the level stretch after it
const GAP = 8; // between rows
const GROUP_GAP = 12; // more, where the colour changes

const ruler = document.createElement("canvas").getContext("2d");

/**
 * A node is {id, text, label, figure, hue, inward, children}. Gives each as {node, parent, side, x, y, width, height, text,
 * font, label, labelWidth}, where `side` is -1 for left and 1 for right. A `narrow` tree grows only right.
 */
export function layOut(root, { fonts, narrow }) {
  const measured = (node, size, family) => {
    ruler.font = `${LABEL_FONT}px ${fonts.sans}`;
    const label = [wrap(node.label ?? "", narrow ? 90 : 130, 1)[0], !narrow && node.figure]
      .filter(Boolean)
      .join("  ");
    const labelWidth = ruler.measureText(node.inward ? `${label} →` : label).width;
    ruler.font = `${size.font}px ${family}`;
    const lines = wrap(node.text, narrow ? size.narrowest : size.widest, size.lines + narrow);
    const width = Math.max(...lines.map((line) => ruler.measureText(line).width)) + 2 * size.padding[0];
    const height = lines.length * size.line + 2 * size.padding[1];
    const children = (node.children ?? []).map((child) => measured(child, SIZES.node, fonts.sans));
    return { node, text: lines.join("\n"), font: size.font, label, labelWidth, width, height, children };
  };
  const top = { ...measured(root, SIZES.root, fonts.serif), x: 0, y: 0 };
  const left = narrow ? 0 : evenCut(top.children);
  const half = (children, side) => place([[top, children]], side, top.width / 2);
  return [top, ...half(top.children.slice(0, left), -1), ...half(top.children.slice(left), 1)];
}

/** The control points of an edge, as Cytoscape wants them: along and across the line between its ends. */
export function curve({ parent, side, edge, x, y, width }) {
  const start = parent.x + (side * parent.width) / 2;
  const [dx, dy] = [x - (side * width) / 2 - start, y - parent.y];
  const length = Math.hypot(dx, dy);
  const lead = edge - side * start; // level until the parent's column ends
  const points = [
    [-0.45, 0],
    [0.45, 0],
    [0.45, dy],
    [1.55, dy],
  ].map(([across, down]) => [side * Math.max(lead + across * BEND, 2), down]);
  return {
    weights: points.map(([px, py]) => (px * dx + py * dy) / length ** 2),
    distances: points.map(([px, py]) => (py * dx - px * dy) / length),
  };
}

/** One side's next column, and those beyond it. `families` are [parent, children] from top to bottom. */
function place(families, side, edge) {
  const column = families.flatMap(([, children]) => children);
  if (!column.length) return [];
  const inner = edge + BEND + Math.max(24, ...column.map((box) => box.labelWidth)) + 14;
  let y = -Infinity;
  let pushed = 0;
  for (const [parent, children] of families) {
    const wanted = parent.y - stacked(children) / 2;
    y = Math.max(wanted, y + 2 * GROUP_GAP);
    pushed += (y - wanted) / families.length;
    children.forEach((child, index) => {
      y += gapBefore(children, index) + child.height;
      Object.assign(child, {
        parent,
        side,
        edge,
        x: side * (inner + child.width / 2),
        y: y - child.height / 2,
      });
    });
  }
  for (const box of column) box.y -= pushed;
  const next = column.filter((box) => box.children.length).map((box) => [box, box.children]);
  return [...column, ...place(next, side, inner + Math.max(...column.map((box) => box.width)))];
}

function gapBefore(boxes, index) {
  return index && GAP + (boxes[index].node.hue === boxes[index - 1].node.hue ? 0 : GROUP_GAP);
}

function stacked(boxes) {
  return boxes.reduce((total, box, index) => total + box.height + gapBefore(boxes, index), 0);
}

/** How many go left: about half, and if possible whole colours. */
function evenCut(boxes) {
  const cost = (cut) =>
    Math.abs(cut - boxes.length / 2) + (boxes[cut - 1]?.node.hue === boxes[cut].node.hue ? 2.1 : 0);
  return boxes.reduce((best, _, cut) => (cost(cut) < cost(best) ? cut : best), 0);
}

/** Breaks at spaces where it can, and ends in an ellipsis if `most` lines are too few. */
function wrap(text, widest, most) {
  const lines = [];
  let rest = [...text.slice(0, 400).replace(/\s+/g, " ").trim()];
  do {
    let end = Math.min(rest.length, 60);
    while (end > 1 && ruler.measureText(rest.slice(0, end).join("")).width > widest) end--;
    const space = rest.lastIndexOf(" ", end);
    if (end < rest.length && space > 0 && lines.length < most - 1) end = space;
    lines.push(rest.slice(0, end).join(""));
    rest = rest.slice(rest[end] === " " ? end + 1 : end);
  } while (rest.length && lines.length < most);
  if (rest.length) lines.push(`${[...lines.pop()].slice(0, -1).join("")}…`);
  return lines;
}
