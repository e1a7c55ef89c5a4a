// One sentence at a time. The next is shown only once the server has saved the verdict.

import { counted, fill, h } from "../dom.js";
import { failure } from "../states.js";

const VERDICTS = [
  { verdict: "true", label: "True", keys: ["t", "y", "1"] },
  { verdict: "false", label: "False", keys: ["f", "n", "0"] },
  { verdict: "unsure", label: "Unsure", keys: ["u", "?"] },
];
const UNDO = ["z", "backspace"];

let listening = new AbortController();

/** `send(action, body)` gives the next turn, and `leave` goes back to the name. */
export function judging(study, turn, send, leave) {
  const [standing, footer] = [h("div", { class: "standing" }), h("div", { class: "row previous" })];
  const [question, problem] = [h("div", { "aria-live": "polite" }), h("div", { class: "problem" })];
  const buttons = h(
    "div",
    { class: "verdicts" },
    VERDICTS.map(({ verdict, label, keys }) =>
      h("button", { class: verdict, onclick: () => judge(verdict) }, label, key(keys[0])),
    ),
  );
  const desk = h("div", { class: "stack" }, standing, h("section", { class: "card" }, question, buttons), problem, footer);
  let saving = false;

  async function act(action, item, more) {
    if (saving || !item) return; // a key pressed meanwhile was meant for no sentence that the rater has seen
    saving = true;
    try {
      turn = await send(action, { rater: turn.rater, item: item.id, ...more });
      render();
    } catch (error) {
      fill(problem, failure(new Error(`That was not saved. ${error.message}`)));
    }
    saving = false;
  }
  const judge = (verdict) => act("judge", turn.item, { verdict });
  const undo = () => act("undo", turn.previous);

  function render() {
    const done = turn.counts.true + turn.counts.false + turn.counts.unsure;
    const [shown, total] = [done, turn.total].map((number) => number.toLocaleString("en"));
    fill(
      standing,
      h(
        "div",
        { class: "row muted small" },
        h("span", { class: "count" }, `${shown} of ${total} judged`),
        h("span", { class: "push" }, "Judging as ", h("b", null, turn.rater)),
        h("button", { class: "quiet", onclick: leave }, "Change"),
      ),
      h("progress", { value: done, max: turn.total, "aria-label": "Progress" }),
    );
    fill(question, turn.item ? asked(turn.item) : finished(turn));
    buttons.hidden = !turn.item;
    fill(problem);
    fill(
      footer,
      turn.previous && [
        h("span", { class: `tag ${turn.previous_verdict}` }, turn.previous_verdict),
        h("span", { class: "muted said" }, turn.previous.sentence),
        h("button", { class: "quiet", "data-key": "undo", onclick: undo }, "Undo ", key(UNDO[0])),
      ],
    );
  }

  function onkey(event) {
    const pressed = event.key.toLowerCase();
    const chosen = VERDICTS.find(({ keys }) => keys.includes(pressed));
    const shortcut = event.altKey || ((event.ctrlKey || event.metaKey) && pressed !== "z");
    if (!desk.isConnected || event.repeat || shortcut || event.target.matches("input")) return;
    if (!chosen && !UNDO.includes(pressed)) return;
    event.preventDefault();
    if (chosen) judge(chosen.verdict);
    else undo();
  }

  listening.abort();
  listening = new AbortController();
  addEventListener("keydown", onkey, { signal: listening.signal });
  render();
  return [desk, guide(), outcome(study)];
}

function key(letter) {
  return h("kbd", { "aria-hidden": "true" }, letter.toUpperCase());
}

function asked(item) {
  return [h("p", { class: "label" }, "Could this well be true?"), h("p", { class: "sentence" }, item.sentence)];
}

function finished({ total, counts }) {
  return h(
    "div",
    { class: "state" },
    h("h2", null, "All done. Thank you."),
    h("p", null, `Of ${counted(total, "sentence")}, you found ${counts.true} true and ${counts.false} false`,
      counts.unsure ? `, and were unsure of ${counts.unsure}.` : "."),
  );
}

function guide() {
  return h(
    "p",
    { class: "muted small" },
    "Choose True if it is usually or often so, and False if it is far-fetched, wrong or nonsense. ",
    "Judge the meaning, and forgive the grammar. PersonX and PersonY stand for any two people.",
  );
}

/** The results would tell raters which system is ahead, so the page only says how to get them. */
function outcome({ file, graph }) {
  const quoted = (name) => (/^[\w.][\w.-]*$/.test(name) ? name : `'./${name.replaceAll("'", "'\\''")}'`);
  const commands = [
    `report ${quoted(file)}`,
    `apply ${quoted(file)} ${graph ? quoted(graph) : "FILE.kb"}`,
    `labels ${quoted(file)} -o reviewed.csv`,
  ];
  return h(
    "details",
    { class: "muted small" },
    h("summary", null, "Running this study? Get the results"),
    h("p", null, "At any time: report the precision, accept or reject edges, or write labels for a critic."),
    h("pre", null, commands.map((each) => `gumption review ${each}`).join("\n")),
  );
}
