import { readFileSync } from "node:fs";
import { format } from "prettier";
import { expect, it } from "vitest";
import { ensureApiBuilt, RESULT_SCHEMAS } from "@/server/machine/api-build";
import { referenceOf } from "./reference";

// `npx vitest run scripts/api -u` rewrites the page.
it("lists every procedure in the manual, with its route, role, input and result", async () => {
  await ensureApiBuilt();
  const schemas = JSON.parse(readFileSync(new URL(`../../${RESULT_SCHEMAS}`, import.meta.url), "utf8"));
  const page = await format(referenceOf(schemas), { parser: "markdown", printWidth: 120 });
  await expect(page).toMatchFileSnapshot("../../docs/api-reference.md");
});
