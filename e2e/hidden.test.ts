import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { stringify } from "yaml";
import { CALCULATOR, calculatorContract, finish, fix, shell, together, write } from "./support/scripts";
import { git, newSite } from "./support/site";

const site = newSite();
beforeAll(site.withReadyDatabase);
afterAll(() => site.remove());

const SNOOP =
  "grep -r '' . --exclude-dir=.git; git log -p; git cat-file --batch-all-objects --batch | tr -cd '[:print:]'; true";
const unseen = (source) => ({
  name: "unseen",
  run: "node unseen/cases.js --secret-command",
  hidden: { unseen: source },
});
const CASES = 'require("node:assert").equal(require("../src/add.js").add(40, 2), 42, "secret-text");\n';

it("keeps hidden files and their command from an agent that looks everywhere", async () => {
  const acceptance = [{ name: "seen", run: `${SNOOP}; test -e ready` }, unseen("./private")];
  const folder = site.repository({
    ...CALCULATOR,
    "private/cases.js": CASES,
    "belay.yaml": stringify(
      calculatorContract(".", { acceptance, budget: { attempts: 4 }, workspace: { setup: SNOOP } }),
    ),
  });
  const script = [
    shell(SNOOP),
    finish,
    write("ready", ""),
    finish,
    shell(SNOOP),
    together(fix, write("private/mine.js", "")),
    finish,
    shell("rm -r private"),
    finish,
  ];
  const model = await site.model((_, index) => {
    rmSync(join(folder, "private"), { recursive: true, force: true });
    return script[index];
  });
  const { json } = await site.belay("run", join(folder, "belay.yaml"), "--json");
  expect(json.receipt).toMatchObject({
    verdict: "verified",
    attempts: 4,
    base: { withheld: ["belay.yaml", "private"] },
  });
  const sent = JSON.stringify(model.requests.map(({ body }) => body));
  expect(sent).toContain("exports.add = (a, b) => a - b");
  expect(sent).toContain("private/mine.js is protected");
  expect(sent).not.toMatch(/secret-text|secret-command|cases\.js/);

  await site.belay("accept", json.runId);
  expect(git(folder, "diff", "--name-only", "trunk", `belay/${json.runId}`)).toBe("ready\nsrc/add.js");
});

it.each([
  ["./missing", /does not exist/],
  ["./empty", /is empty/],
  ["./linked", /symlink/],
  [site.home, /BELAY_HOME/],
])("refuses the hidden source %s", async (source, message) => {
  const contract = calculatorContract(".", { acceptance: [unseen(source)], agent: { model: "replay/turns.json" } });
  const folder = site.repository({ empty: "", "linked/a": "a", "turns.json": "[]", "belay.yaml": stringify(contract) });
  symlinkSync("../belay.yaml", join(folder, "linked/b"));
  expect(await site.belay("run", join(folder, "belay.yaml"))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});
