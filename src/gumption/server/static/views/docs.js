// The API's reference, made from its OpenAPI description, with a form to try each route.

import { asJson, call, get, withQuery } from "../api.js";
import { fill, h } from "../dom.js";
import { show } from "../states.js";

export async function mount(main) {
  const [spec, { limits }] = await Promise.all([get("openapi.json"), get("api/health")]);
  const resolve = (schema) => (schema.$ref ? spec.components.schemas[schema.$ref.split("/").at(-1)] : schema);
  const routes = Object.entries(spec.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, route]) => ({ ...route, path, method: method.toUpperCase() })),
  );
  const sections = [...Map.groupBy(routes, (route) => route.tags?.[0] ?? "Other")].map(([tag, same]) =>
    h(
      "section",
      { class: "card" },
      h("h2", null, tag),
      same.map((route) => routeOf(route, resolve)),
    ),
  );
  const rows = Object.entries(limits).map(([name, value]) =>
    h(
      "tr",
      null,
      h("td", null, name.replace("_", " ")),
      h("td", { class: "number" }, value.toLocaleString("en")),
    ),
  );
  fill(
    main,
    h(
      "div",
      { class: "stack narrow" },
      h("h1", null, "HTTP API"),
      h(
        "p",
        { class: "muted" },
        spec.info.summary,
        " Bodies and answers are JSON, and a refusal is ",
        h("code", null, '{"detail": "…"}'),
        ". Programs can read ",
        h("a", { href: "openapi.json" }, "openapi.json"),
        ".",
      ),
      sections,
      h("section", { class: "card" }, h("h2", null, "Limits"), h("table", null, h("tbody", null, rows))),
    ),
  );
}

function routeOf(route, resolve) {
  const body = route.requestBody?.content["application/json"]?.schema;
  const parameters = (route.parameters ?? []).map((each) => ({ ...each.schema, ...each }));
  const keys = body ? keysOf(resolve(body)) : [];
  const answer = route.responses["200"]?.content?.["application/json"]?.schema ?? {};
  const [summary, ...more] = (route.description ?? route.summary).split("\n\n");
  return h(
    "details",
    { class: "route" },
    h(
      "summary",
      null,
      h(
        "span",
        { class: "tag", "--hue": `var(--${route.method === "GET" ? "teal" : "orange"})` },
        route.method,
      ),
      h("code", null, route.path),
      h("span", { class: "muted small" }, prose(summary)),
    ),
    h(
      "div",
      { class: "stack" },
      more.map((paragraph) => h("p", null, prose(paragraph))),
      tableOf("Takes", [...parameters, ...keys], resolve),
      tableOf(answer.items ? "Gives a list of" : "Gives", keysOf(resolve(answer.items ?? answer)), resolve),
      trial(
        route,
        parameters,
        body &&
          Object.fromEntries(keys.filter((key) => key.examples).map((key) => [key.name, key.examples[0]])),
      ),
    ),
  );
}

function prose(text = "") {
  return text.split("`").map((piece, index) => (index % 2 ? h("code", null, piece) : piece));
}

function keysOf({ properties = {}, required = [] }) {
  return Object.entries(properties).map(([name, schema]) => ({
    ...schema,
    name,
    required: required.includes(name),
  }));
}

function typeOf(given, resolve) {
  const schema = resolve(given);
  const each = (schemas) => schemas.map((inner) => typeOf(inner, resolve));
  if (schema.anyOf) return each(schema.anyOf.filter((inner) => inner.type !== "null")).join(" or ");
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.type === "array") return `[${each(schema.prefixItems ?? [schema.items ?? {}]).join(", ")}]`;
  if (schema.properties) return `{${Object.keys(schema.properties).join(", ")}}`;
  return schema.maximum == null
    ? (schema.type ?? "any")
    : `${schema.type}, ${schema.minimum} to ${schema.maximum}`;
}

function tableOf(title, keys, resolve) {
  const rows = keys.map((key) =>
    h(
      "tr",
      null,
      h("td", null, h("code", null, key.name)),
      h("td", { class: "muted" }, typeOf(key, resolve)),
      h(
        "td",
        null,
        prose(key.description),
        key.default != null && h("span", { class: "muted" }, ` Default: ${JSON.stringify(key.default)}`),
      ),
    ),
  );
  return (
    rows.length > 0 &&
    h("div", { class: "scroll" }, h("h3", null, title), h("table", null, h("tbody", null, rows)))
  );
}

function trial(route, parameters, example) {
  const output = h("div");
  const body =
    example && h("textarea", { rows: 3, "aria-label": "Body", spellcheck: "false" }, JSON.stringify(example));
  const send = async (values) => {
    const path = route.path.slice(1).replace(/{(\w+)}/g, (_, name) => encodeURIComponent(values.get(name)));
    const query = Object.fromEntries(
      parameters.filter((each) => each.in === "query").map(({ name }) => [name, values.get(name)]),
    );
    const response = await call(withQuery(path, query), {
      ...(body && { ...asJson(), body: body.value }),
      method: route.method,
    });
    const json = response.headers.get("Content-Type")?.includes("json");
    return h(
      "pre",
      { tabindex: 0 },
      (json ? JSON.stringify(await response.json(), null, 2) : await response.text()).slice(0, 20_000),
    );
  };
  const onsubmit = (event) => {
    event.preventDefault();
    show(output, () => send(new FormData(event.target)));
  };
  const inputs = parameters.map(({ name, required }) =>
    h("input", { name, required, placeholder: name, "aria-label": name, size: 13 }),
  );
  return h(
    "form",
    { class: "stack", onsubmit },
    body,
    h("div", { class: "row" }, inputs, h("button", { class: "primary" }, "Send")),
    output,
  );
}
