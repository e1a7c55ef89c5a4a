// A card that draws a tree of edges. Seed edges are solid and generated ones dashed.

import { save } from "./api.js";
import { h } from "./dom.js";
import { colour, fonts, graphStyle } from "./graph-style.js";
import { curve, layOut } from "./layout.js";
import cytoscape from "./vendor/cytoscape.js";

const MARGIN = 20;
export const NARROW = 520; // pixels, below which a tree has one side and should have fewer nodes
const READABLE = 0.72; // below this zoom, show the active branch rather than everything

/** `onpick` gets the node that is clicked. Put `element` in the page, unhide it, and call `draw` with a root node. */
export function graphCard({ onpick, tools }) {
  let cy, root;
  const canvas = h("div", { class: "canvas", role: "img", "aria-label": "A graph of the listed edges" });
  const button = (text, label, onclick) =>
    h("button", { class: "quiet", "aria-label": label, onclick }, text);
  const element = h(
    "section",
    { class: "card graph", hidden: true },
    canvas,
    h(
      "footer",
      { class: "row small muted" },
      h("span", { class: "key" }, "seed"),
      h("span", { class: "key dashed" }, "generated"),
      h("span", { class: "hint" }, "Click a node to grow from it"),
      h(
        "span",
        { class: "push tools" },
        button("−", "Zoom out", () => zoom(0.8)),
        button("+", "Zoom in", () => zoom(1.25)),
        button("Fit", null, () => frame(cy.elements())),
        button("Save image", null, () =>
          save(cy.png({ output: "blob", full: true, scale: 3, bg: colour("card") }), "graph.png"),
        ),
        tools,
      ),
    ),
  );
  // The wheel scrolls the page. It zooms with Ctrl, which is also what a pinch on a touchpad sends.
  element.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), { capture: true });

  function start() {
    const limits = {
      minZoom: 0.1,
      maxZoom: 3,
      autoungrabify: true,
      autounselectify: true,
      boxSelectionEnabled: false,
    };
    cy = cytoscape({
      container: canvas,
      style: graphStyle(),
      pixelRatio: Math.max(2, devicePixelRatio),
      ...limits,
    });
    cy.on("tap", "node", (event) => onpick(event.target.scratch("node")));
    cy.on("mouseover mouseout", "node", ({ type, target }) => {
      target.toggleClass("hover", type === "mouseover");
      canvas.style.cursor = type === "mouseover" ? "pointer" : "";
      canvas.title = type === "mouseover" ? target.scratch("node").text : "";
    });
    addEventListener("themechange", () => cy.style(graphStyle()));
    new ResizeObserver(() => canvas.clientWidth && draw(root)).observe(canvas);
  }

  function draw(tree) {
    root = tree;
    if (!cy) start();
    const boxes = layOut(root, { fonts: fonts(), narrow: canvas.clientWidth < NARROW });
    cy.resize();
    cy.elements().remove();
    cy.add(boxes.flatMap(elementsOf));
    const active = cy.nodes("[?active]");
    frame(cy.elements());
    if (cy.zoom() < READABLE && active.nonempty()) frame(active.closedNeighborhood());
  }

  function frame(elements) {
    cy.fit(elements, MARGIN);
    cy.zoom(Math.min(cy.zoom(), 1.15));
    cy.center(elements);
  }

  function zoom(factor) {
    cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  return { element, draw };
}

function elementsOf(box) {
  const { node, parent, side, x, y, width, height, text, font } = box;
  const { id, hue = "accent", active, dashed, inward } = node;
  const drawn = {
    data: { id, hue, text, font, width, height, active, root: !parent },
    position: { x, y },
    scratch: { node },
  };
  if (!parent) return [drawn];
  const label = !inward ? box.label : side < 0 ? `${box.label} →` : `← ${box.label}`;
  const ends = { id: `edge ${id}`, source: parent.node.id, target: id };
  return [
    drawn,
    { data: { ...ends, hue, side, dashed, inward, label, offset: box.labelWidth / 2 + 4, ...curve(box) } },
  ];
}
