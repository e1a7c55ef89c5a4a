// Search a knowledge base, and walk round its nodes.

import { get } from "../api.js";
import { grow, nodesOf, toggle } from "../branches.js";
import { counted, fill, h } from "../dom.js";
import { downloadMenu } from "../downloads.js";
import { filtersOf } from "../edge-filters.js";
import { tableOf } from "../edge-table.js";
import { graphCard, NARROW } from "../graph.js";
import { go, watch } from "../link.js";
import { byRelation, describe, isGenerated } from "../relations.js";
import { empty, show } from "../states.js";

const PAGE = 50;
const MOST = 5000;
const DRAWN = { root: 20, grown: 9 };

export async function mount(main) {
  const bases = (await get("api/graphs")).map((base) => ({
    ...base,
    path: `api/graphs/${encodeURIComponent(base.id)}`,
  }));
  if (!bases.length) {
    const advice = [
      "Make one with ",
      h("code", null, "gumption grow seed.tsv -o my.kb"),
      ", then run ",
      h("code", null, "gumption serve my.kb"),
      ".",
    ];
    return fill(main, empty("No knowledge base is open", advice));
  }
  const controls = filtersOf(bases);
  const table = h("div", { class: "scroll" });
  const caption = h("p", { class: "muted small", role: "status" });
  let base,
    listed = [],
    tree;
  const exported = (edges) => ({ path: `${base.path}/export`, edges: edges.map((edge) => edge.parts) });
  const tools = downloadMenu(() => exported(nodesOf(tree).slice(1)), { up: true });
  const graph = graphCard({ onpick: (node) => toggle(node.path), tools });
  const heading = h(
    "header",
    { class: "row" },
    caption,
    h(
      "span",
      { class: "push" },
      downloadMenu(() => exported(listed)),
    ),
  );
  const edgesCard = h("section", { class: "card", "aria-label": "Edges" }, heading, table);
  fill(
    main,
    h("div", { class: "stack" }, controls.element, h("div", { class: "beside" }, edgesCard, graph.element)),
  );

  watch((state) => {
    const chosen = (base = bases.find((each) => each.id === (state.get("kb") ?? bases[0].id)));
    controls.update(base ?? bases[0], state);
    const limit = Math.min(Number(state.get("limit")) || PAGE, MOST);
    const filter = { min_plausibility: state.get("min"), origins: state.get("origin") };
    const build = async (current) => {
      if (!chosen) throw new Error(`This server has no knowledge base called “${state.get("kb")}”.`);
      const search = state.get("search")?.trim();
      const edges = await edgesOf(chosen, { search, relation: state.get("relation"), limit, ...filter });
      const text = state.get("node") ?? (edges.length && centreOf(edges, search));
      const grown = text && (await grow({ text }, (node) => childrenOf(node, chosen, filter)));
      if (!current()) return;
      [listed, tree] = [edges, grown];
      graph.element.hidden = !tree;
      if (tree) graph.draw(tree);
      caption.textContent = `${edges.length === limit ? "The first " : ""}${counted(edges.length, "edge")}`;
      if (!edges.length)
        return empty("No edges match", "Try fewer words, any relation and origin, or a lower plausibility.");
      const more = h(
        "button",
        { "data-key": "more", onclick: () => go({ limit: limit * 4 }, { replace: true }) },
        "Show more",
      );
      return [
        tableOf(chosen, edges),
        edges.length === limit && limit < MOST && h("p", { class: "state" }, more),
      ];
    };
    show(table, build, { keep: true });
  });
}

async function edgesOf(base, query) {
  const records = await get(`${base.path}/edges`, query);
  return records.map((record) => ({
    ...record,
    parts: base.roles.map((role) => record[role]),
    relation: record[base.roles[1]],
  }));
}

/** The end of the best edge that matched the search. */
function centreOf(
  [
    {
      parts: [subject, , object],
    },
  ],
  search,
) {
  const has = (text) => search && text.toLowerCase().includes(search.toLowerCase().slice(0, -1));
  return has(object) && (!has(subject) || object.length < subject.length) ? object : subject;
}

async function childrenOf(node, base, filter) {
  const room = node.parent || innerWidth < NARROW ? DRAWN.grown : DRAWN.root;
  const sides = await Promise.all(
    ["object", "subject"].map((end) => edgesOf(base, { [end]: node.text, limit: 200, ...filter })),
  );
  const [incoming, outgoing] = sides.map((edges) =>
    varied(edges.filter((edge) => String(edge.parts) !== String(node.parts))),
  );
  const inward = incoming
    .slice(0, Math.max(Math.floor(room / 2), room - outgoing.length))
    .map((edge) => ({ ...edge, inward: true }));
  return [inward, outgoing.slice(0, room - inward.length)]
    .flatMap((edges) => edges.sort(byRelation))
    .map((edge) => {
      const text = edge.parts[edge.inward ? 0 : 2];
      return {
        ...edge,
        ...describe(edge.relation),
        text,
        step: [...edge.parts, edge.inward ? 0 : 2],
        dashed: isGenerated(edge),
      };
    });
}

/** The best of each relation, among seeds and among generated edges, then the second best, and so on. */
function varied(edges) {
  const kinds = Map.groupBy(edges, (edge) => `${isGenerated(edge)} ${edge.relation}`);
  const ranked = [...kinds.values()].flatMap((same) => same.map((edge, rank) => ({ edge, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ edge }) => edge);
}
