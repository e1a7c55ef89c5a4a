// The sentences behind an edge or a simile, each with its document.

import { h } from "./dom.js";

export function quotations(sentences) {
  return sentences.map(({ text, document }) =>
    h("blockquote", null, text, " ", h("cite", { title: document }, document.split(/[\\/]/).at(-1))),
  );
}
