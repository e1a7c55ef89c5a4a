// Review: choosing or starting a study, and giving a name. judging.js takes over from there.

import { get, post } from "../api.js";
import { counted, fill, h } from "../dom.js";
import { fragment, watch } from "../link.js";
import { empty, failure, show } from "../states.js";
import { judging } from "./judging.js";

export function mount(main) {
  const page = h("div", { class: "review narrow stack" });
  fill(main, page);
  watch((state) => open(page, state.get("study")));
}

async function open(page, id) {
  const again = () => open(page, id);
  await show(page, async () => {
    const studies = await get("api/review");
    const study = id ? studies.find((each) => each.id === id) : studies.length === 1 && studies[0];
    if (!study) return studies.length ? chooser(studies, id) : nothing();
    if (study.items === null) return starter(study, again);
    // The name is the tab's own and never in the link, or whoever opened a shared one would judge under it.
    const rater = sessionStorage.getItem("rater");
    if (!rater) return welcome(study, again);
    const leave = () => {
      sessionStorage.removeItem("rater");
      again();
    };
    return judging(study, await get(route(study, "turn"), { rater }), (to, body) => post(route(study, to), body), leave);
  });
  page.querySelector("[data-first]")?.focus();
}

function route(study, action) {
  return `api/review/${encodeURIComponent(study.id)}/${action}`;
}

function nothing() {
  return [
    empty("Nothing to review yet", "Start the server with a knowledge base, or with a study that compares models."),
    h(
      "pre",
      null,
      "gumption serve grown.kb\n\n",
      "gumption review draw --subjects events.txt --decode greedy --decode beam-5 -o my.study\n",
      "gumption serve my.study",
    ),
  ];
}

function chooser(studies, unknown) {
  return [
    h("h1", null, "Choose what to review"),
    unknown && failure(new Error(`This server has no study called “${unknown}”.`)),
    studies.map((study) =>
      h(
        "a",
        { class: "card row choice", href: fragment({ study: study.id }) },
        h("h2", null, study.graph ?? study.file),
        h("span", { class: "muted push" }, study.items === null ? "Not started" : counted(study.items, "sentence")),
      ),
    ),
  ];
}

function starter(study, done) {
  const size = h("input", { type: "number", min: 1, max: 500, value: 20, required: true, "data-first": true });
  return [
    h("h1", null, `How much of ${study.graph} is true?`),
    h(
      "p",
      { class: "muted" },
      "Draw a random sample of its edges and judge them one by one. ",
      "The sample and the verdicts are saved beside it, as ",
      h("code", null, study.file),
      ". The knowledge base itself stays as it is.",
    ),
    form("Subjects to draw", size, "Start a review", async () => {
      await post(route(study, "start"), { subjects: size.valueAsNumber });
      done();
    }),
  ];
}

function welcome(study, done) {
  const name = h("input", { required: true, maxlength: 100, value: localStorage.getItem("rater"), "data-first": true });
  return [
    h("h1", null, "Does it make sense?"),
    h(
      "p",
      { class: "muted" },
      `You will see ${counted(study.items, "sentence")}, one at a time. Each verdict is saved at once, `,
      "so you can stop at any point and carry on later under the same name.",
    ),
    form("Your name", name, "Begin", async () => {
      const { rater } = await get(route(study, "turn"), { rater: name.value });
      for (const storage of [localStorage, sessionStorage]) storage.setItem("rater", rater);
      done();
    }),
  ];
}

function form(label, input, action, submit) {
  const button = h("button", { class: "primary" }, action);
  const problem = h("div", { class: "problem" });
  const onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    await submit().catch((error) => fill(problem, failure(error)));
    button.disabled = false;
  };
  const field = h("label", { class: "field" }, h("span", { class: "label" }, label), input);
  return [h("form", { class: "card row", onsubmit }, field, button), problem];
}
