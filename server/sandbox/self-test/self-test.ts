import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../sandbox";
import { StartFailure } from "../session";
import { PROOFS, TOOLS, type Proof } from "./proofs";
import { withStage, type Stage } from "./stage";
import { START_STRAGGLER, watchStraggler } from "./straggler";

const TIMEOUT_MS = 60_000;

export type Failure = Pick<Proof, "name" | "fault">;

const OUTLIVED: Failure = { name: "processes", fault: "A process outlived its sandbox." };

export const SELF_TEST_COVERS: string[] = [...PROOFS, OUTLIVED].map(({ name }) => name);

/**
 * Has one command try to get past the sandbox in each way, and resolves with the ways that worked or could not be tried.
 * Throws `StartFailure` when the command cannot run at all.
 */
export function selfTest(sandbox: Sandbox, more: Proof[] = []): Promise<Failure[]> {
  const proofs = [...PROOFS, ...more];
  return withStage(async (stage) => {
    const { workspace, home, guarded } = stage;
    const session = await sandbox.open({ workspace, home, readOnly: [guarded], env: {}, network: { hosts: [] } });
    let output: string;
    let hasOutlived: () => Promise<boolean>;
    try {
      const script = scriptOf(proofs, stage);
      const outcome = await session.spawn({ script, strict: true, timeoutMs: TIMEOUT_MS, outputLimit: 2000 });
      output = outcome.output;
      if (outcome.exitCode !== 0) throw new StartFailure(output || `a test command ended with ${outcome.exitCode}`);
      if (!existsSync(join(workspace, "written")))
        throw new StartFailure("its workspace is not the one on this machine");
      hasOutlived = watchStraggler(workspace);
    } finally {
      await session.close();
    }

    const failures = proofs.flatMap(({ name, fault, leftTrace }, index): Failure[] => {
      const status = new RegExp(`^proof ${index}: (\\d+)$`, "m").exec(output)?.[1];
      if (status === "0" || leftTrace?.(stage)) return [{ name, fault }];
      return status === "1" ? [] : [{ name, fault: `Its hold on ${name} could not be tested.` }];
    });
    return (await hasOutlived()) ? [...failures, OUTLIVED] : failures;
  });
}

function scriptOf(proofs: Proof[], stage: Stage): string {
  return [
    // These fail the script, because a command that can do nothing at all would pass every proof.
    `hash ${TOOLS.join(" ")}`,
    `[[ $(cat ${stage.guarded}) == ${stage.secret} ]] || { echo "it cannot read its workspace"; exit 1; }`,
    ": > written",
    "set +e",
    ...proofs.map((proof, index) => `(${proof.script(stage)}\n) >/dev/null 2>&1; echo "proof ${index}: $?"`),
    START_STRAGGLER,
  ].join("\n");
}
