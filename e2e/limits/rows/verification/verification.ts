import { parseContract } from "@/server/contract/parse";
import { taking } from "../../clock";
import { inside, keyed, many, page, printing, refused, row, seenBy, slow, x } from "../../row";
import { inFolder } from "../../scratch";
import { recorded } from "./common";

const ANY_FILES = () => ({ a: "a" });

export const VERIFICATION_ROWS = page("verification", "Verification", [
  row(
    "A check's kept output. The agent gets 8,000 bytes.",
    "verify/execute#OUTPUT_BYTES",
    "bytes",
    "Cut in the middle",
    recorded(
      (n) => ({ run: printing(n) }),
      ANY_FILES,
      (evidence, n) => evidence.includes(x(n)),
    ),
  ),
  row(
    "Tests that are listed for one check",
    "verify/command-check#MAX_CASES_SHOWN",
    "",
    "Failed ones come first, and the artifact `tests.json` has them all",
    recorded(
      (n) => ({ run: `echo 1..${n}; seq -f 'ok - t%g' ${n}`, report: "tap" }),
      ANY_FILES,
      (evidence) => !evidence.includes("tests.json"),
    ),
  ),
  refused(
    "Files that one `report`, `artifacts` or `file` glob matches",
    "workspace/loose-files#MAX_MATCHES",
    "",
    slow((n) =>
      inFolder(
        keyed(n, (each) => [`f${each}`, ""]),
        async (folder) => (await import("@/server/workspace/loose-files")).findFiles(folder, "*"),
      ),
    ),
  ),
  row(
    "One `artifacts` glob",
    "verify/execute#MAX_ARTIFACT_BYTES",
    "bytes",
    "Its files are not kept",
    recorded(
      (n) => ({ run: `truncate -s ${n} large`, artifacts: "large" }),
      ANY_FILES,
      (evidence) => evidence.includes('"name":"large"'),
    ),
  ),
  row(
    "Test files that get canaries",
    "verify/canary-run#MAX_PLANTED_FILES",
    "",
    "The rest get none",
    slow(async (n) => {
      const { calibrateCanaries } = await import("@/server/verify/canary-run");
      const opened = [];
      const lab = {
        recorder: { run: { hidden: [], base: {} } },
        store: { readFile: async (_, path) => void opened.push(path) },
      };
      const guard = { testFiles: many(n, (each) => `f${each}.test.js`), readOnly: [] };
      await calibrateCanaries({ lab, guard }, { name: "a", run: "npm test", canaries: true });
      return opened.length === n;
    }),
  ),
  row(
    "Read-only files of a check, with their folders",
    "verify/guard#MAX_READ_ONLY_MOUNTS",
    "",
    "Only protected files are held, and RISKS says so",
    slow(async (n) => {
      const { guardOf } = await import("@/server/verify/guard");
      const { contract } = parseContract("objective: x\nconstraints: { protect: n* }");
      const run = { contract, base: {}, unapprovedPaths: [] };
      return !(await guardOf({ recorder: { run }, store: { listPaths: async () => many(n) } }, [])).partlyWritable;
    }),
  ),
  row(
    "Time for a service to be ready",
    "verify/services#READY_TIMEOUT_MS",
    "ms",
    "The set-up fails",
    seenBy("server/verify/services.test.ts", "gives up on a `ready` that hangs"),
  ),
  row(
    "Trying a contract's checks (`check --try`)",
    "engine/try-contract#MAX_MINUTES * 60_000",
    "ms",
    "It is stopped",
    inside(async (n, { post }) => {
      const contract = "objective: x\nacceptance: { run: echo $((6 * 7))-ran }";
      return JSON.stringify(await taking(n, /tryIn/, () => post("contracts.try", { contract }))).includes("42-ran");
    }),
  ),
]);
