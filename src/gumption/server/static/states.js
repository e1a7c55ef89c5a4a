// Loading, empty and error states.

import { fill, h } from "./dom.js";

export function loading(text = "Loading…") {
  return h("p", { class: "state loading", role: "status" }, text);
}

export function empty(title, ...advice) {
  return h("div", { class: "state empty", role: "status" }, h("h2", null, title), h("p", null, advice));
}

export function failure(error, retry) {
  const again = retry && h("button", { type: "button", onclick: retry }, "Try again");
  return h("div", { class: "state error", role: "alert" }, h("p", null, error.message), again);
}

const turns = new WeakMap();

/**
 * Fill `element` with what the async `build` gives, or with its error. Only the latest call is shown, and
 * `build` gets a function that says whether it still is that. With `keep`, the old content stays meanwhile.
 */
export async function show(element, build, { waiting, keep = false } = {}) {
  const turn = {};
  const current = () => turns.get(element) === turn;
  turns.set(element, turn);
  element.setAttribute("aria-busy", "true");
  if (!keep || !element.hasChildNodes()) fill(element, loading(waiting));
  const content = await build(current).catch((error) =>
    failure(error, () => show(element, build, { waiting })),
  );
  if (!current()) return;
  fill(element, content);
  element.removeAttribute("aria-busy");
}

/** Say something briefly, about an action that has no place of its own on the page. */
export function toast(text) {
  const note = h("p", { class: "toast", role: "status" }, text);
  document.body.append(note);
  setTimeout(() => note.remove(), 3500);
}
