// A knowledge base's edges as a table, each with its origin.

import { get } from "./api.js";
import { h, meter } from "./dom.js";
import { go } from "./link.js";
import { describe, isGenerated, ORIGINS } from "./relations.js";
import { quotations } from "./sentences.js";
import { show } from "./states.js";

export function tableOf(base, edges) {
  const node = (text, key) =>
    h("button", { class: "plain", "data-key": key, onclick: () => go({ node: text, grow: [] }) }, text);
  const frequent = "frequency" in edges[0];
  const titles = [...base.roles, "plausibility", frequent && "frequency", "origin"].filter(Boolean);
  const rows = edges.map((edge, index) =>
    h(
      "tr",
      { "--hue": `var(--${describe(edge.relation).hue})` },
      h("td", null, node(edge.parts[0], `${index} subject`)),
      h("td", { class: "relation" }, edge.relation),
      h("td", null, node(edge.parts[2], `${index} object`)),
      h(
        "td",
        null,
        edge.plausibility == null ? h("span", { class: "muted" }, "–") : meter(edge.plausibility),
      ),
      frequent && h("td", null, edge.frequency),
      h("td", null, originOf(base, edge)),
    ),
  );
  return h(
    "table",
    { class: "edges" },
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        titles.map((title) => h("th", null, title)),
      ),
    ),
    h("tbody", null, rows),
  );
}

/** A button that opens a row with the edge's scores and sentences. */
function originOf(base, edge) {
  const [name, hue] = ORIGINS[edge.origin ?? "stated"];
  const cell = h("td", { colspan: 6 });
  const row = h("tr", { class: "origin" }, cell);
  const details = async () => {
    const [subject, relation, object] = edge.parts;
    const hidden = [...base.roles, "parts", "relation"];
    const facts = Object.entries(edge)
      .filter(([key, value]) => value != null && !hidden.includes(key))
      .map(
        ([key, value]) =>
          `${key.replaceAll("_", " ")}: ${typeof value === "number" ? +value.toFixed(3) : value}`,
      );
    return [
      h("p", { class: "muted small" }, facts.join(" · ")),
      quotations(await get(`${base.path}/evidence`, { subject, relation, object, limit: 5 })),
    ];
  };
  const onclick = () => {
    button.ariaExpanded = !row.isConnected;
    if (row.isConnected) return row.remove();
    button.closest("tr").after(row);
    show(cell, details);
  };
  const button = h(
    "button",
    {
      class: isGenerated(edge) ? "tag dashed" : "tag",
      "--hue": `var(--${hue})`,
      "aria-expanded": "false",
      onclick,
    },
    name,
  );
  return button;
}
