// The answers of find, explain, suggest and polish.

import { get, post, remembered } from "./api.js";
import { counted, h, meter } from "./dom.js";
import { alone, highlighted, withChange } from "./highlights.js";
import { quotations } from "./sentences.js";
import { empty, show } from "./states.js";

const SOURCES = {
  text: "stated",
  base: "in the base",
  head: "by head noun",
  similar: "by similar words",
  models: "by the models",
};

const ask = remembered((use, body) => post(`api/similes/${use}`, body));

export async function find({ text, kb }, current) {
  const similes = await ask("find", { texts: [text] });
  if (!similes.length) return empty("No similes here", "Similes are found by “like” and “as … as”.");
  let turn = Promise.resolve(); // one explanation at a time, so a long text cannot fill the server's queue
  const cards = similes.map((simile) => {
    const properties = h("div");
    const explained = async () => {
      if (!current()) return;
      const [{ properties: found, vehicle, note }] = await ask("explain", {
        texts: [alone(simile, similes)],
        k: 3,
        kb,
      });
      return found.length
        ? ranked(found, (each) => [each.text, { kb, vehicle, property: each.text }])
        : h("p", { class: "muted" }, note);
    };
    show(properties, () => (turn = turn.then(explained, explained)), { waiting: "Explaining…" });
    const anchor = [...simile.sentence].slice(simile.anchor_start, simile.anchor_end).join("");
    return h("article", { class: "card simile" }, headline(simile.topic, anchor, simile.vehicle), properties);
  });
  const key = ["topic", "vehicle"].map((role) => h("mark", { class: role }, role));
  const passage = h(
    "section",
    { class: "card passage" },
    h("p", null, highlighted(text, similes)),
    h(
      "footer",
      { class: "row small muted" },
      h("span", { role: "status" }, counted(similes.length, "simile")),
      h("span", { class: "push" }),
      key,
    ),
  );
  return h("div", { class: "beside" }, passage, h("div", { class: "stack" }, cards));
}

export async function explain({ text, kb }) {
  const [{ topic, vehicle, properties, note }] = await ask("explain", { texts: [text], kb });
  if (!properties.length) return empty("Nothing to explain", note);
  return answer(headline(topic, "like", vehicle), properties, (each) => [
    each.text,
    { kb, vehicle, property: each.text },
  ]);
}

export async function suggest({ text, topic, fresh, kb }) {
  const [{ vehicles }] = await ask("suggest", { properties: [text], topic: topic || null, fresh, k: 8, kb });
  if (!vehicles.length)
    return empty("No vehicles were found", "Try one adjective or adverb, such as “quiet”.");
  return answer(headline(topic, `as ${text} as …`), vehicles, (each) => [
    each.phrase,
    { kb, vehicle: each.text, property: text },
  ]);
}

export async function polish({ text, fresh, kb }) {
  const [{ property, rewrites, note }] = await ask("polish", { texts: [text], fresh, k: 5, kb });
  if (!rewrites.length) return empty("Left as it is", note);
  return answer(h("h2", null, `Similes for “${property}”`), rewrites, (each) => [
    withChange(each.text, text),
    { kb, vehicle: each.vehicle, property },
  ]);
}

function headline(topic, anchor, vehicle) {
  return h(
    "h2",
    null,
    topic && [h("mark", { class: "topic" }, topic), " "],
    h("span", { class: "muted" }, anchor),
    vehicle && [" ", h("mark", { class: "vehicle" }, vehicle)],
  );
}

function answer(heading, results, describe) {
  const rows = ranked(results, describe);
  rows[0].open = true;
  return h("article", { class: "card simile narrow" }, heading, rows);
}

/** `describe` gives a result's words, and the query for what supports it. */
function ranked(results, describe) {
  return results.map((result) => {
    const [words, query] = describe(result);
    const support = h("div", { class: "support" });
    return h(
      "details",
      { class: "result", ontoggle: (event) => event.target.open && show(support, () => supportOf(query)) },
      h(
        "summary",
        null,
        h("span", { class: "words" }, words),
        result.cliche && h("span", { class: "tag" }, "cliché"),
        h("span", { class: "muted small source" }, SOURCES[result.source]),
        meter(result.score, result.score.toFixed(2)),
      ),
      support,
    );
  });
}

async function supportOf(query) {
  const [sentences, triplets] = await Promise.all(
    ["sentences", "triplets"].map((what) => get(`api/similes/${what}`, { ...query, limit: 4 })),
  );
  if (sentences.length) return quotations(sentences);
  const topics = triplets
    .map(({ topic, frequency }) => `${topic} (${counted(frequency, "time")})`)
    .join(", ");
  return h(
    "p",
    { class: "muted small" },
    topics
      ? `Topics: ${topics}. This base keeps no sentences.`
      : "The base has no simile with this vehicle and property.",
  );
}
