// How Cytoscape draws nodes and edges, in the page's present colours.

import { h } from "./dom.js";
import { LABEL_FONT } from "./layout.js";

export function fonts() {
  const style = getComputedStyle(document.documentElement);
  return { sans: style.getPropertyValue("--sans"), serif: style.getPropertyValue("--serif") };
}

/** A colour of the style sheet. Only an element can resolve one that depends on the theme. */
export function colour(name) {
  const probe = document.body.appendChild(h("i", { hidden: true }));
  probe.style.color = `var(--${name})`;
  const value = getComputedStyle(probe).color;
  probe.remove();
  return value;
}

export function graphStyle() {
  const names = ["card", "ink", "muted", "accent", "teal", "orange", "rose", "violet", "blue", "olive"];
  const colours = Object.fromEntries(names.map((name) => [name, colour(name)]));
  const hue = (element) => colours[element.data("hue")];
  const end = (sign) => (edge) => `${50 * sign * edge.data("side")}% 0%`;
  const rules = {
    node: {
      shape: "round-rectangle",
      "corner-radius": 9,
      width: "data(width)",
      height: "data(height)",
      label: "data(text)",
      color: colours.ink,
      "font-family": fonts().sans,
      "font-size": "data(font)",
      "line-height": 1.22,
      "text-wrap": "wrap",
      "text-valign": "center",
      "background-color": hue,
      "background-opacity": 0.1,
      "border-color": hue,
      "border-opacity": 0.45,
      "border-width": 1,
      "overlay-opacity": 0,
    },
    "node.hover": { "border-opacity": 1, "background-opacity": 0.2 },
    "node[?active]": { color: colours.card, "background-opacity": 1 },
    "node[?root]": {
      "corner-radius": 14,
      color: colours.card,
      "font-family": fonts().serif,
      "background-color": colours.ink,
      "background-opacity": 1,
      "border-width": 0,
    },
    edge: {
      events: "no",
      width: 1.5,
      "curve-style": "unbundled-bezier",
      "edge-distances": "endpoints",
      "source-endpoint": end(1),
      "target-endpoint": end(-1),
      "control-point-weights": "data(weights)",
      "control-point-distances": "data(distances)",
      "line-color": hue,
      "arrow-scale": 0.75,
      "target-arrow-shape": "triangle",
      "target-arrow-color": hue,
      "target-label": "data(label)",
      "target-text-offset": "data(offset)",
      "target-text-margin-y": -9,
      color: hue,
      "font-family": fonts().sans,
      "font-size": LABEL_FONT,
    },
    "edge[?dashed]": { "line-style": "dashed", "line-dash-pattern": [5, 4], width: 1.25 },
    "edge[?inward]": { "target-arrow-shape": "none" },
    core: { "active-bg-opacity": 0 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
