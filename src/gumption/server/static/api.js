// Calls to the server. A refusal is thrown as an Error with the server's message and its status.

import { h } from "./dom.js";

let asking; // the promise of the open token dialog, which concurrent calls share

/** The raw response. `options` are fetch's. */
export async function call(path, options = {}) {
  const token = localStorage.getItem("token");
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError"
      ? error
      : new Error("The server cannot be reached. Is it still running?");
  });
  if (response.status === 401) {
    await (asking ??= askForToken(Boolean(token)).finally(() => (asking = null)));
    return call(path, options);
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server failed (${response.status}).`), {
    status: response.status,
  });
}

export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export function asJson(body) {
  return { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
}

export async function get(path, query) {
  return (await call(withQuery(path, query))).json();
}

export async function post(path, body) {
  return (await call(path, asJson(body))).json();
}

/** `load`, with its answers kept for the life of the page. Failures are not kept. */
export function remembered(load) {
  const answers = new Map();
  return (...parts) => {
    const key = JSON.stringify(parts);
    if (!answers.has(key)) {
      answers.set(key, load(...parts));
      answers.get(key).catch(() => answers.delete(key));
    }
    return answers.get(key);
  };
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Save what the server sends, under the name that it gives. A plain link could not carry the token. */
export async function download(path, options) {
  const response = await call(path, options);
  save(
    await response.blob(),
    response.headers.get("Content-Disposition")?.match(/filename="(.+?)"/)?.[1] ?? "",
  );
}

function askForToken(refused) {
  const input = h("input", { type: "password", required: true, pattern: "[!-~]+", "aria-label": "Token" });
  const dialog = h(
    "dialog",
    { class: "card" },
    h("h2", null, "This server needs a token"),
    h("p", { class: "muted" }, refused ? "That token was refused." : "Whoever started the server has it."),
    h("form", { method: "dialog", class: "row" }, input, h("button", { class: "primary" }, "Continue")),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      localStorage.setItem("token", input.validity.valid ? input.value : "");
      dialog.remove();
      resolve();
    });
  });
}
