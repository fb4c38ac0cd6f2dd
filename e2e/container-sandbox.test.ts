// It runs where BELAY_TEST_IMAGE names an image that podman has, with bash, coreutils, grep and Node.
import { expect, it, onTestFinished } from "vitest";
import { GAPS } from "@/server/sandbox/gaps";
import { CALCULATOR, calculatorContract, finish, shell, TESTS, wrongFix } from "./support/scripts";
import { newSite } from "./support/site";

const image = process.env.BELAY_TEST_IMAGE;

it.runIf(image)(
  "verifies a contract in podman, and says what that does not enforce",
  { timeout: 300_000 },
  async () => {
    const site = newSite({ BELAY_SANDBOX: "podman", BELAY_SANDBOX_IMAGE: image });
    onTestFinished(() => site.remove());
    await site.withReadyDatabase();
    const served = `node -e 'fetch("http://localhost:3000").then((r) => r.text()).then(console.log)' | grep -x 5`;
    const start = `node -e 'http.createServer((_, r) => r.end("" + require("./src/add.js").add(2, 3))).listen(3000)'`;
    const contract = calculatorContract(site.repository(CALCULATOR), {
      constraints: [{ protect: ["test/**"] }],
      acceptance: [TESTS, { name: "served", run: served, isolated: { start, ports: [3000] } }],
      agent: {
        model: site.replay([wrongFix, shell("tr '*' + < src/add.js > /tmp/add && cp /tmp/add src/add.js"), finish]),
      },
    });
    const { code, stdout, stderr } = await site.belay("run", site.contract(contract), "--json");
    expect(code, stdout + stderr).toBe(0);
    const { receipt } = JSON.parse(stdout);
    expect(receipt).toMatchObject({ sandbox: { driver: "podman", isolated: true }, verified: [{}, {}] });
    expect(receipt.risks).toContainEqual({ text: GAPS.disk });
    expect((await site.belay("doctor")).stdout).toMatch(/sandbox +podman, image \w{12}\nwarning +isolation .*disk/);
  },
);
