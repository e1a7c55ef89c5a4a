// A menu that saves the edges on show, in a format of `gumption export`.

import { asJson, download } from "./api.js";
import { h } from "./dom.js";
import { toast } from "./states.js";

const FORMATS = {
  csv: "CSV",
  tsv: "TSV",
  jsonl: "JSON Lines",
  graphml: "GraphML",
  rdf: "RDF",
  sentences: "Sentences",
};

/** `shown()` gives {path, edges}: where to post, and what. */
export function downloadMenu(shown, { up = false } = {}) {
  const choose = (format) => () => {
    const { path, edges } = shown();
    menu.open = false;
    download(path, asJson({ format, edges })).catch((error) => toast(error.message));
  };
  const choices = Object.entries(FORMATS).map(([format, name]) =>
    h("button", { class: "quiet", onclick: choose(format) }, name),
  );
  const menu = h(
    "details",
    {
      class: up ? "menu up" : "menu",
      onkeydown: (event) => event.key === "Escape" && (menu.open = false),
      onfocusout: (event) =>
        event.relatedTarget && !menu.contains(event.relatedTarget) && (menu.open = false),
    },
    h("summary", null, "Download"),
    h("div", { class: "card" }, choices),
  );
  return menu;
}
