// A sentence's inferences, as a list and as a graph that grows.

import { get, post, remembered } from "../api.js";
import { grow, nodesOf, toggle } from "../branches.js";
import { fill, h, percent } from "../dom.js";
import { downloadMenu } from "../downloads.js";
import { graphCard, NARROW } from "../graph.js";
import { isDoubtful, listOf } from "../inference-list.js";
import { fragment, go, watch } from "../link.js";
import { byRelation, describe, isGenerated } from "../relations.js";
import { show } from "../states.js";

const EXAMPLES = ["Noor lends Tomás her bike", "Sam misses the last bus", "I burn the cake", "an umbrella"];
const DRAWN = { root: 2, grown: 1 }; // objects of each relation in the graph; the list has them all
const UNANSWERED = 0.75; // from this probability of no answer, a relation is listed but not drawn

const ask = remembered(post);

export async function mount(main) {
  const input = h("input", {
    "aria-label": "A sentence or a term",
    placeholder: "Type a sentence or a term",
    "data-main-field": true,
    autocomplete: "off",
  });
  const count = h(
    "select",
    { "aria-label": "Answers for each relation", onchange: () => go({ k: count.value }) },
    [3, 5, 10].map((k) => h("option", { value: k }, `Top ${k}`)),
  );
  const submit = (event) => {
    event.preventDefault();
    go({ text: input.value.trim(), grow: [] });
  };
  const intro = h(
    "div",
    { class: "intro" },
    h("h1", null, "What goes without saying?"),
    h(
      "p",
      { class: "muted" },
      "See what came before an event, what follows, why it happened and how people feel, or what a thing is for.",
    ),
  );
  const examples = h(
    "div",
    { class: "row examples" },
    EXAMPLES.map((text) => h("a", { class: "chip", href: fragment({ text }) }, text)),
  );
  const list = h("section", { class: "inferences", "aria-label": "Inferences" });
  let tree;
  const tools = downloadMenu(() => ({ path: "api/export", edges: edgesOf(tree) }), { up: true });
  const graph = graphCard({ onpick: (node) => toggle(node.path), tools });
  const results = h("div", { class: "beside list-first" }, list, graph.element);
  const form = h(
    "form",
    { class: "ask", onsubmit: submit },
    input,
    count,
    h("button", { class: "primary" }, "Infer"),
  );
  fill(main, h("div", { class: "stack" }, intro, form, examples, results));

  watch((state) => {
    const text = state.get("text")?.trim() ?? "";
    input.value = text;
    count.value = state.get("k") ?? 3;
    count.value ||= 3;
    intro.hidden = examples.hidden = Boolean(text);
    results.hidden = !text;
    main.classList.toggle("welcome", !text);
    if (!text) return input.focus();
    const keep = tree?.text === text;
    graph.element.hidden = !keep;
    const build = async (current) => {
      warnIfLoading(list);
      const grown = await grow({ text, subject: text }, (node) => childrenOf(node, Number(count.value)));
      if (!current()) return;
      tree = grown;
      graph.element.hidden = !tree.all.length;
      if (tree.all.length) graph.draw(tree);
      return listOf(nodesOf(tree).find((node) => node.active) ?? tree);
    };
    show(list, build, { keep, waiting: "Inferring…" });
  });
}

async function warnIfLoading(list) {
  const health = await get("api/health").catch(() => ({}));
  if (health.model === "loading")
    list
      .querySelector(".loading")
      ?.replaceChildren("Loading the model. The first time, it is downloaded too…");
}

/** What the knowledge bases have for a node, then what the model adds. */
async function childrenOf(node, k) {
  node.subject ??= (
    await ask("api/follow", { subject: node.parent.subject, relation: node.relation, object: node.text })
  ).subject;
  const [known, inferences] = await Promise.all([
    ask("api/known", { subject: node.subject }),
    ask("api/infer", { subjects: [node.subject], k, plausibility: true }),
  ]);
  node.inferences = inferences;
  const generated = inferences.flatMap(({ relation, objects, none }) =>
    objects.map((each) => ({ ...each, relation, none, origin: null })),
  );
  const seeds = known
    .filter((edge) => !isGenerated(edge) && edge.object !== "none")
    .map(({ relation, object, origin, graph }) => ({ relation, text: object, origin, graph }));
  const edges = new Map();
  for (const edge of [...seeds, ...generated].filter((each) => each.text.trim())) {
    const key = `${edge.relation} ${edge.text.toLowerCase().replace(/^(an?|the|to) |\.$/g, "")}`;
    edges.set(key, { ...edge, ...edges.get(key) });
  }
  const most = node.parent || innerWidth < NARROW ? DRAWN.grown : DRAWN.root;
  const taken = new Set(); // so that no phrase is drawn twice round one node
  return [...Map.groupBy([...edges.values()].sort(byRelation), (edge) => edge.relation).values()].flatMap(
    (group) => {
      const given = group
        .filter((edge) => !isGenerated(edge))
        .sort((a, b) => (b.probability ?? 0) - (a.probability ?? 0));
      const listed = group.filter((edge) => isGenerated(edge) || edge.probability || given.indexOf(edge) < k);
      const drawn = [
        ...given.slice(0, 1),
        ...group.filter((edge) => isGenerated(edge) && !isDoubtful(edge) && edge.none < UNANSWERED),
      ]
        .filter((edge) => !taken.has(edge.text))
        .slice(0, most);
      drawn.forEach((edge) => taken.add(edge.text));
      return listed.map((edge) => ({
        ...edge,
        ...describe(edge.relation),
        figure: edge.probability != null && percent(edge.probability),
        step: [edge.relation, edge.text],
        dashed: isGenerated(edge),
        spare: !drawn.includes(edge),
      }));
    },
  );
}

/** All that can be seen: the graph's edges, and the list's. */
function edgesOf(tree) {
  const nodes = nodesOf(tree);
  const shown = new Set([...nodes.slice(1), ...(nodes.find((node) => node.active) ?? tree).all]);
  return [...shown].map(({ parent, relation, text, origin, probability, plausibility }) => ({
    subject: parent.subject,
    relation,
    object: text,
    origin,
    probability,
    plausibility,
  }));
}
