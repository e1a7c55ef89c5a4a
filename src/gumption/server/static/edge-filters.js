// The controls that choose a knowledge base and its edges.

import { get, remembered } from "./api.js";
import { counted, fill, h } from "./dom.js";
import { go, state } from "./link.js";
import { ORIGINS } from "./relations.js";

const summaryOf = remembered((base) => get(base.path));

export function filtersOf(bases) {
  const anew = { node: null, grow: [], limit: null };
  const chooser = h(
    "select",
    { onchange: () => go({ ...anew, kb: chooser.value, relation: null, origin: null, min: null }) },
    bases.map(({ id }) => h("option", null, id)),
  );
  const typed = () => go({ ...anew, search: search.value }, { replace: state().has("search") });
  const search = h("input", {
    type: "search",
    placeholder: "A word or a phrase",
    "data-main-field": true,
    oninput: soon(typed),
  });
  const relation = h("select", { onchange: () => go({ ...anew, relation: relation.value }) });
  const origin = h(
    "select",
    { onchange: () => go({ ...anew, origin: origin.value }) },
    h("option", { value: "" }, "Any"),
    Object.entries(ORIGINS).map(([value, [name]]) => h("option", { value }, name)),
  );
  const figure = h("span", { "aria-hidden": "true" });
  const slid = soon(() => go({ min: slider.value }, { replace: true }));
  const showFigure = () => (figure.textContent = Number(slider.value).toFixed(2));
  const slider = h("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.01,
    oninput: () => (showFigure(), slid()),
  });
  const about = h("p", { class: "muted small" });
  const field = (name, control, ...more) =>
    h("label", { class: "field" }, h("span", { class: "label" }, name, more), control);
  const fields = [
    field("Knowledge base", chooser),
    field("Search", search),
    field("Relation", relation),
    field("Origin", origin),
    field("Plausibility ≥ ", slider, figure),
  ];

  async function update(base, now) {
    chooser.value = base.id;
    if (document.activeElement !== search) search.value = now.get("search") ?? "";
    origin.value = now.get("origin") ?? "";
    slider.value = now.get("min") ?? base.threshold;
    showFigure();
    const summary = await summaryOf(base).catch(() => null);
    if (!summary || chooser.value !== base.id) return;
    const commonest = Object.keys(summary.relations)
      .sort((a, b) => summary.relations[b] - summary.relations[a])
      .slice(0, 300);
    const names = new Set([...commonest.sort(), now.get("relation")].filter(Boolean));
    fill(
      relation,
      h("option", { value: "" }, "Any"),
      [...names].map((name) => h("option", { value: name }, name)),
    );
    relation.value = now.get("relation") ?? "";
    const origins = Object.entries(summary.origins)
      .filter(([, edges]) => edges)
      .map(([origin, edges]) => `${edges.toLocaleString("en")} ${ORIGINS[origin][0]}`);
    about.textContent = `${counted(summary.nodes, "node")} and ${counted(summary.edges, "edge")} (${origins.join(", ")})${summary.finished ? "" : ", still being built"}`;
  }

  return { element: h("div", { class: "filters", role: "search" }, fields, about), update };
}

/** `act`, once the calls have paused. */
function soon(act) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, 150);
  };
}
