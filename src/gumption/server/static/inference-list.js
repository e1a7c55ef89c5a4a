// One node's inferences, grouped under plain words. Each is a button that grows the graph.

import { toggle } from "./branches.js";
import { h, meter, percent } from "./dom.js";
import { isGenerated } from "./relations.js";
import { empty } from "./states.js";

const DOUBTFUL = 0.3; // plausibility

export function isDoubtful(edge) {
  return isGenerated(edge) && (edge.plausibility ?? 1) < DOUBTFUL;
}

export function listOf(node) {
  const back =
    node.parent &&
    h(
      "button",
      { class: "plain muted small", "data-key": node.id, onclick: () => toggle(node.parent.path) },
      `← ${node.parent.subject}`,
    );
  const cut =
    node.inferences.some((each) => each.subject_cut) &&
    h("p", { class: "muted small" }, "This text is long, so the model read only its start.");
  const groups = [...Map.groupBy(node.all, (child) => child.group)].map(([title, children]) =>
    h(
      "section",
      { class: "card group", "--hue": `var(--${children[0].hue})` },
      h("h2", null, title),
      [...Map.groupBy(children, (child) => child.relation).values()].map((same) => relationOf(node, same)),
    ),
  );
  return [
    back && h("header", null, back, h("h2", null, node.subject)),
    cut,
    groups.length
      ? groups
      : empty("No inferences", "The model had nothing to say. Try a short, everyday event."),
  ];
}

function relationOf(node, children) {
  const { relation, label } = children[0];
  const none = node.inferences.find((each) => each.relation === relation)?.none;
  const likeliest = Math.max(...node.all.map((child) => child.probability ?? 0));
  const item = (child) =>
    h(
      "li",
      {
        class: isDoubtful(child) && "doubtful",
        title: child.plausibility != null && `Plausibility ${percent(child.plausibility)}`,
      },
      h(
        "button",
        { class: "plain", "data-key": child.id, onclick: () => toggle(child.path) },
        child.text,
        child.cut && "…",
      ),
      isDoubtful(child) && h("span", { class: "tag" }, "doubtful"),
      child.graph && h("span", { class: "tag", title: `From ${child.graph}` }, child.origin),
      child.probability != null && meter(child.probability / likeliest, percent(child.probability)),
    );
  return [
    h(
      "p",
      { class: "relation", title: relation },
      label,
      none >= 0.2 && h("span", { class: "muted" }, `no answer ${percent(none)}`),
    ),
    h("ul", null, children.map(item)),
  ];
}
