import { expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { trialRequest } from "./trial-request";

const [OWN, OTHER] = ["anthropic/own", "openai/other"];

it.each([
  ["the first variant's", { model: OWN }, [{ model: OTHER }, {}], undefined, OTHER],
  ["the case's", { model: OWN }, [{}, { model: OTHER }], undefined, OWN],
  ["the default", undefined, [{}, { model: OTHER }], OWN, OWN],
  ["the only one named", { command: "true" }, [{}, { agent: "built-in", model: OTHER }], undefined, OTHER],
])("gives every side one judge, with %s model", (_name, agent, variants, defaultModel, model) => {
  const contractText = stringify({ objective: "Write.", acceptance: ["It reads well."], judge: true, agent });
  const terms = { purpose: "measure", variants, defaultModel, scripts: [] };
  const judges = [0, 1].map((place) => parse(trialRequest({ contractText }, terms, place).contractText).judge);
  expect(judges).toEqual([{ model }, { model }]);
});
