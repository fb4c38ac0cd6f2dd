import { stringify } from "yaml";
import { startCrm } from "../../support/crm";
import { webhookReceiver } from "../../support/receivers";
import { call, finish } from "../../support/scripts";
import { until } from "../../support/site";
import { alone, closing, yamlOf } from "./props";

export const EQUIPPING = {
  budgets: ({ contract }) => {
    contract("priced.yaml", { agent: { model: "compatible/qwen3-coder" } });
    return { after: alone("belay run priced.yaml --json | jq -e '.receipt.cost.usd > 0'") };
  },
  knowledge: async ({ files, prepare }) => {
    files({ "rounding.md": "# Rounding\n\nHalf up.\n", "money.md": "# Money\n\nIn cents.\n" });
    await prepare("belay docs save money.md");
  },
  map: async ({ files, contract, prepare }) => {
    files({ "src/cart.ts": "export class Cart {}\n" });
    contract("contract.yaml");
    await prepare("git add src; git commit -m Cart; git tag v2; git clone . ../shop");
  },
  mcp: async ({ files, prepare }) => {
    const crm = await closing(startCrm({ find: { description: "Finds a customer." } }));
    files({ "crm.yaml": stringify({ name: "crm", mcp: { url: crm.url } }) });
    await prepare("belay tools add crm.yaml");
  },
  memory: async ({ api, run }) => {
    await run([call("remember", { kind: "lesson", text: "Builds need make." }), finish], {
      acceptance: ["It reads well."],
    });
    const waiting = () => api.memory.list.query({ status: ["waiting"] }).then(({ items }) => items[0]?.id);
    return { ID: await until(waiting, "a memory that waits") };
  },
  network: async ({ site, contract }) => {
    const results = [{ url: "https://docs.example/rounding", title: "Half up", description: "How to round." }];
    const reply = [200, { "content-type": "application/json" }, JSON.stringify({ web: { results } })];
    const { url } = await webhookReceiver(reply);
    contract("search.yaml", { agent: { model: site.replay([call("web_search", { query: "rounding" }), finish]) } });
    return {
      "http://127.0.0.1:8888": url,
      "https://api.search.brave.com": url,
      $KEY: "dummy-search-key",
      after: `export ${alone("")}; belay run search.yaml; belay trace $(newest runs) --json | grep 'Half up'`,
    };
  },
  policy: ({ files }) => files({ "policy.yaml": yamlOf("policy", 1) }),
  secrets: ({ files, contract }) => {
    files({ "token.txt": "sesame-1234567\n" });
    contract("invoice.yaml");
    return { "…": "sesame-1234567" };
  },
  tools: async ({ files }) => {
    const { url } = await webhookReceiver();
    files({ "billing.yaml": stringify({ name: "send_invoice", description: "Bills.", http: { url } }) });
  },
};
