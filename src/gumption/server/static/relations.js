// Relations in plain words: the group of each, and what its edges are labelled with.

const GROUPS = [
  ["Why", "violet", { xIntent: "wanted", xReason: "because", MotivatedByGoal: "in order to" }],
  [
    "Before",
    "blue",
    { xNeed: "needed", oNeed: "others needed", isAfter: "comes after", HasPrerequisite: "needs" },
  ],
  [
    "During",
    "olive",
    {
      HasSubevent: "involves",
      HasSubEvent: "involves",
      HasFirstSubevent: "starts with",
      HasLastSubevent: "ends with",
    },
  ],
  ["How they feel and seem", "olive", { xReact: "feels", xAttr: "seems" }],
  [
    "After",
    "teal",
    {
      xEffect: "as a result",
      xWant: "then wants",
      isBefore: "comes before",
      Causes: "causes",
      CausesDesire: "makes you want",
    },
  ],
  ["How others feel", "rose", { oReact: "others feel" }],
  ["What others do", "orange", { oEffect: "effect on others", oWant: "others want" }],
  [
    "What it is",
    "violet",
    { IsA: "is a", InstanceOf: "is a case of", DefinedAs: "means", PartOf: "part of" },
  ],
  ["What it is like", "blue", { HasProperty: "is", HasA: "has", MadeOf: "made of", MadeUpOf: "made up of" }],
  [
    "What it does",
    "teal",
    { UsedFor: "used for", ObjectUse: "used for", CapableOf: "can", ReceivesAction: "can be" },
  ],
  ["Where", "orange", { AtLocation: "found at", LocatedNear: "found near" }],
  [
    "What it is not",
    "rose",
    { NotIsA: "is not a", NotHasProperty: "is not", NotHasA: "lacks", NotCapableOf: "cannot" },
  ],
];
/** Each origin's name and colour. */
export const ORIGINS = {
  seed: ["seed", "teal"],
  stated: ["stated", "blue"],
  new_edge: ["new edge", "orange"],
  new_node: ["new node", "rose"],
};
const HUES = ["blue", "teal", "orange", "violet", "rose", "olive"];

const known = new Map(
  GROUPS.flatMap(([group, hue, labels]) =>
    Object.entries(labels).map(([name, label]) => [name, { group, hue, label }]),
  ),
);
[...known.values()].forEach((each, order) => (each.order = order));

/** {group, hue, label, order}. A graph's own relation is a group by itself. */
export function describe(relation) {
  if (known.has(relation)) return known.get(relation);
  const label = relation
    .replace(/^\/r\//, "")
    .replace(/(?<=[a-z])(?=[A-Z])|_/g, " ")
    .toLowerCase();
  const sum = [...relation].reduce((total, letter) => total + letter.codePointAt(0), 0);
  return {
    group: label.charAt(0).toUpperCase() + label.slice(1),
    hue: HUES[sum % HUES.length],
    label,
    order: known.size,
  };
}

/** Sorts edges so that each group, and each relation in it, stays together. */
export function byRelation(a, b) {
  return describe(a.relation).order - describe(b.relation).order || a.relation.localeCompare(b.relation);
}

export function isGenerated(edge) {
  return edge.origin === null || Boolean(edge.origin?.startsWith("new_"));
}
