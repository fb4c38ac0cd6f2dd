import { operations } from "@/server/api/rest/operations";

const OFTEN = 0.8;

/** Tells Schemathesis of things that exist, since random ids would only ever get a 404. */
export async function configOf(rest, { runIds, texts, ids }) {
  const dictionaries = {};
  const bind = (name, fields, values) => {
    if (values.length === 0) return {};
    dictionaries[name] = { values: [...new Set(values)] };
    const places = fields.flatMap((field) => ["path", "query", "body"].map((place) => `${place}.${field}`));
    return Object.fromEntries(places.map((place) => [place, { dictionary: name, probability: OFTEN }]));
  };
  const parameters = {
    ...bind("runs", ["runId", "a", "b"], runIds),
    ...bind("projects", ["project"], ["Default"]),
    ...bind("sources", ["source"], texts.sources),
    ...bind("urls", ["url"], texts.urls),
    ...bind("contracts", ["contract"], texts.contracts),
  };
  const groups = [];
  for (const tag of new Set(operations().map(({ name }) => name.split(".")[0]))) {
    const items = await itemsOf(rest, `${tag}.list`, runIds);
    const valuesOf = (field) => items.map((item) => item[field]).filter((value) => typeof value === "string");
    const own = {
      ...bind(`${tag}-ids`, ["id"], ids[tag] ?? valuesOf("id")),
      ...bind(`${tag}-names`, ["name"], [...valuesOf("name"), "small"]),
      ...bind(`${tag}-digests`, ["digest"], valuesOf("digest")),
      ...bind(`${tag}-texts`, ["text"], texts[tag] ?? []),
    };
    if (Object.keys(own).length > 0) groups.push({ "include-tag": tag, parameters: { ...parameters, ...own } });
  }
  return {
    "continue-on-failure": true,
    "suppress-health-check": ["all"],
    "request-timeout": 120,
    "max-stream-events": 5,
    generation: { "max-examples": 20, database: "none" },
    checks: {
      // A contract is YAML in a string, and no schema says which strings are valid ones.
      positive_data_acceptance: { enabled: false },
      negative_data_rejection: { "expected-statuses": ["4xx"] },
    },
    dictionaries,
    parameters,
    operations: groups,
  };
}

async function itemsOf(rest, name, runIds) {
  const operation = operations().find((each) => each.name === name);
  if (!operation) return [];
  const inputs = "runId" in operation.fields.properties ? runIds.map((runId) => ({ runId })) : [];
  const answers = await Promise.all([{}, ...inputs].map((input) => rest.send(name, input)));
  return answers.flatMap(({ body }) => body.items ?? []);
}
