import { stringify } from "yaml";
import { startIssuer } from "../../support/chatgpt-issuer";
import { call, TESTS } from "../../support/scripts";
import { MODEL } from "../stage";
import { alone, closing, NEWEST_RUN, offers, STRICT_CURL, WITH_A_MODEL, yamlOf } from "./props";

export const STARTING = {
  README: async ({ server }) => {
    await server.stop();
    return { "…": "dummy-key", "my-repository": ".", RUN: NEWEST_RUN, ...WITH_A_MODEL };
  },
  "examples/README": () => ({ RUN: NEWEST_RUN }),
  drafting: async (stage) => {
    const contract = stringify({ name: "totals", objective: "add adds.", acceptance: [TESTS] });
    stage.answer = (request) => (offers(request, "propose") ? call("propose", { contract }) : undefined);
    stage.contract("before.yaml", { objective: "Mend the rounding." });
    await stage.prepare("belay contracts save before.yaml");
    return { "[NAME]": "fix-rounding", NAME: "fix-rounding", "[VERSION]": "1", "[FROM] [TO]": "1 2" };
  },
  init: ({ url, token }) => ({ ...WITH_A_MODEL, ...STRICT_CURL, $BELAY_URL: url, $BELAY_TOKEN: token }),
  models: ({ provider, contract, site }) => {
    delete site.env.BELAY_COMPATIBLE_BASE_URL;
    contract("no-agent.yaml", { agent: undefined });
    return { "http://localhost:11434": provider.url, after: alone("belay run no-agent.yaml") };
  },
  parameters: ({ files }) =>
    files({
      "fix.yaml": `${yamlOf("parameters")}workspace: { source: . }\nagent: { model: ${MODEL} }\n`,
      "bug.txt": "2 + 3 is -1.",
    }),
  proxy: async ({ site }) => {
    site.env.BELAY_CHATGPT_ISSUER = (await closing(startIssuer())).url;
    const browser = `while read -r line; do case $line in ${site.env.BELAY_CHATGPT_ISSUER}/*) curl -sSfL "$line";; esac; done`;
    return { "chatgpt login": `chatgpt login 2>&1 | ${browser}` };
  },
};
