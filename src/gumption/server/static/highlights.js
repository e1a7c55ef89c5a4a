// A text with its similes marked. The server's offsets count code points, so text is cut as arrays of them.

import { h } from "./dom.js";

export function highlighted(text, similes) {
  const letters = [...text];
  const pieces = [];
  let done = 0;
  for (const same of Map.groupBy(similes, (simile) => simile.start).values()) {
    pieces.push(letters.slice(done, same[0].start).join(""), markedSentence(same));
    done = same[0].end;
  }
  return [pieces, letters.slice(done).join("")];
}

/** One sentence with the parts of all its similes. A vehicle wins where it is also the next one's topic. */
export function markedSentence(similes) {
  const letters = [...similes[0].sentence];
  const roles = letters.map(() => null);
  for (const role of ["topic", "vehicle", "anchor"]) {
    for (const simile of similes) roles.fill(role, simile[`${role}_start`] ?? 0, simile[`${role}_end`] ?? 0);
  }
  const starts = [...roles.keys()].filter((place) => !place || roles[place] !== roles[place - 1]);
  return starts.map((start, index) => {
    const piece = letters.slice(start, starts[index + 1]).join("");
    return roles[start] ? h("mark", { class: roles[start], title: roles[start] }, piece) : piece;
  });
}

/** The sentence, less its other similes, so that this one is what gets explained. */
export function alone(simile, similes) {
  const same = similes.filter((each) => each.start === simile.start);
  const [before, after] = [-1, 1].map((step) => same[same.indexOf(simile) + step]);
  const start = before ? Math.min(before.vehicle_end ?? before.anchor_end, simile.anchor_start) : 0;
  const end = after ? (simile.vehicle_end ?? after.anchor_start) : undefined;
  return [...simile.sentence].slice(start, end).join("");
}

/** `text`, with whatever `original` lacks marked. */
export function withChange(text, original) {
  const [now, was] = [text, original.replace(/[[\]]/g, "")].map((each) =>
    each.split(/(?<=\s)|(?=[\s.,;:!?])/),
  );
  let [start, end] = [0, 0];
  while (start < was.length && now[start] === was[start]) start++;
  while (end < was.length - start && now.at(-1 - end) === was.at(-1 - end)) end++;
  const part = (from, to) => now.slice(from, to).join("");
  return [
    part(0, start),
    h("mark", { class: "vehicle" }, part(start, now.length - end)),
    part(now.length - end),
  ];
}
