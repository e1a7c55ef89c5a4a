// Find, explain, suggest and polish similes.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { fragment, go, watch } from "../link.js";
import * as results from "../simile-results.js";
import { show } from "../states.js";

const PASSAGE = `By evening the harbour lay like a sheet of glass. Ines did not like the quiet, so she walked out along the pier, where the gulls were screaming like children.

Her hands were as cold as ice. Far out, the last ferry crept home like a tired old dog, and the lamps came on one by one.`;

const USES = {
  find: { name: "Find", prompt: "Paste a text", examples: { "An evening at the harbour": PASSAGE } },
  explain: {
    name: "Explain",
    prompt: "A simile, or just its vehicle",
    examples: ["He ran like the wind.", "Her voice was like velvet.", "a furnace"],
  },
  suggest: { name: "Suggest", prompt: "A property", examples: ["quiet", "sharp", "stubborn"] },
  polish: {
    name: "Polish",
    prompt: "A plain sentence; [brackets] choose the word",
    examples: ["The room was cold.", "The old road was [narrow] and steep."],
  },
};

export async function mount(main) {
  const own = (await get("api/graphs")).filter((base) => base.kind === "similes").map((base) => base.id);
  const [tabs, formSlot, examples, output] = [
    h("div", { class: "row tabs" }),
    h("div"),
    h("div", { class: "row examples" }),
    h("div"),
  ];
  const intro = h(
    "div",
    { class: "intro" },
    h("h1", null, "What is it like?"),
    h("p", { class: "muted" }, "Find the similes in a text, see what they convey, and write your own."),
  );
  fill(main, h("div", { class: "stack" }, intro, tabs, formSlot, examples, output));

  watch((state) => {
    const use = Object.hasOwn(USES, state.get("use")) ? state.get("use") : "find";
    const asked = {
      text: state.get("text") ?? "",
      topic: state.get("topic") ?? "",
      fresh: state.has("fresh"),
      kb: state.get("kb"),
    };
    const blank = !asked.text.trim();
    const link = (values) => fragment({ ...values, kb: asked.kb });
    main.classList.toggle("welcome", blank);
    intro.hidden = examples.hidden = !blank;
    output.hidden = blank;
    fill(
      tabs,
      Object.entries(USES).map(([key, { name }]) =>
        h("a", { href: link({ use: key }), "data-key": key, "aria-current": key === use && "true" }, name),
      ),
    );
    fill(formSlot, formOf(use, asked, own));
    fill(
      examples,
      Object.entries(USES[use].examples).map(([name, text]) =>
        h("a", { class: "chip", href: link({ use, text }) }, use === "find" ? name : text),
      ),
    );
    show(output, async (current) => !blank && results[use](asked, current), {
      waiting: "Working. The models load at their first use…",
    });
  });
}

function formOf(use, asked, own) {
  const { name, prompt } = USES[use];
  const field = (tag, key, label, more) =>
    h(tag, { name: key, "data-key": key, "aria-label": label, autocomplete: "off", ...more });
  const text = field(use === "find" ? "textarea" : "input", "text", prompt, {
    placeholder: prompt,
    "data-main-field": true,
    rows: asked.text ? 2 : 6,
  });
  text.value = asked.text;
  text.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
  );
  const resubmit = () => form.requestSubmit();
  const bases = h(
    "select",
    { name: "kb", "data-key": "kb", "aria-label": "Simile base", onchange: resubmit },
    [...own, "bundled"].map((id) => h("option", { selected: id === asked.kb }, id)),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    go({ use, fresh: null, ...Object.fromEntries(new FormData(form)) });
  };
  const form = h(
    "form",
    { class: "ask", onsubmit },
    text,
    use === "suggest" &&
      field("input", "topic", "Topic", {
        placeholder: "Topic (optional)",
        class: "short",
        value: asked.topic,
      }),
    ["suggest", "polish"].includes(use) &&
      h(
        "label",
        { class: "small" },
        field("input", "fresh", null, { type: "checkbox", checked: asked.fresh, onchange: resubmit }),
        " No clichés",
      ),
    own.length > 0 && bases,
    h("button", { class: "primary", "data-key": "submit" }, name),
  );
  return form;
}
