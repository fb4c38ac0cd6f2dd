import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { exampleModel } from "@/components/contract/starter";
import { readSettings } from "@/server/machine/settings";
import { findPrice } from "@/server/models/prices";

const read = (path) => readFileSync(path, "utf8");
const pages = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))];
const named = new Set([
  ...["anthropic", "openai", "google"].map((provider) => exampleModel({ providers: [provider], defaultModel: null })),
  ...pages.flatMap(
    (page) => read(page).match(/(?<![@\w])(anthropic\/claude|openai\/gpt|google\/gemini)-[\w.-]*\w/g) ?? [],
  ),
]);

// Anthropic's SDK drops a model when it is retired. The other two keep theirs.
const SERVED = /^export type Model = .*/m.exec(read("node_modules/@anthropic-ai/sdk/resources/messages/messages.d.ts"));

it.each([...named])("can hold a cap with the example model %s, and knows of no retirement", async (id) => {
  const [provider, name] = id.split("/");
  expect(await findPrice({ id, provider, name }, readSettings({}))).toBeDefined();
  if (provider === "anthropic") expect(SERVED[0]).toContain(`'${name}'`);
});
