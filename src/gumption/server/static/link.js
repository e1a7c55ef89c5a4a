// A page's state lives in the fragment of its URL, so a link shares it and the server never sees it.

export function state() {
  return new URLSearchParams(location.hash.slice(1));
}

/** The fragment for these values. A list repeats its key; empty values are left out. */
export function fragment(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return `#${new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""))}`;
}

/** Change some values and keep the rest. Unless `replace`, the Back button undoes it. */
export function go(changes, { replace = false } = {}) {
  const now = state();
  const next = fragment({
    ...Object.fromEntries([...now.keys()].map((k) => [k, now.getAll(k)])),
    ...changes,
  });
  history[replace || next === location.hash ? "replaceState" : "pushState"](null, "", next);
  dispatchEvent(new Event("hashchange"));
}

/** Call `show` with the state, now and whenever it changes. */
export function watch(show) {
  addEventListener("hashchange", () => show(state()));
  show(state());
}
