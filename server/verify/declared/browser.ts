import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { type BrowserCheck, describeExpectation, describeStep } from "@/server/contract/kinds/browser";
import { ensureProgram } from "@/server/machine/programs";
import { endingOf, succeeded } from "@/server/run/stops";
import { WORKSPACE } from "@/server/sandbox/view";
import { layFiles } from "@/server/workspace/loose-files";
import { layChromium } from "./chromium";
import type { DeclaredContext, Finding } from "./context";
import { Concluded, fromFaults } from "./findings";
import { runForOutput } from "./printed";
import { insideFile, isolationOf } from "./reach";

const MAX_VISITS_BYTES = 48 * 1024 * 1024;

export interface Plan {
  chromium: string;
  url: string;
  steps: (BrowserCheck["steps"][number] & { said: string })[];
  expect: (BrowserCheck["expect"][number] & { said: string })[];
}

const visitSchema = z.object({ screen: z.string(), faults: z.array(z.string()), screenshot: z.string().optional() });
export type Visit = z.infer<typeof visitSchema>;

/** The page is the agent's code, so Chromium runs in a second sandbox that has only the app's port. */
export async function checkBrowser(check: BrowserCheck, context: DeclaredContext): Promise<Finding> {
  const { settings, signal } = context;
  const installed = await ensureProgram("chromium", settings).catch((error: unknown) => {
    throw error instanceof BelayError ? new Concluded("no_evidence", error.message) : error;
  });
  const { outcome, stdout } = await context.withCopy("result", (copy) =>
    copy.beside(isolationOf(check), async (driver, folder) => {
      if (driver.lacks.hostPrograms) throw new Concluded("no_evidence", driver.lacks.hostPrograms);
      await layDriver(folder, {
        chromium: await layChromium(installed, { folder, seenAt: WORKSPACE }, settings),
        url: check.url,
        steps: check.steps.map((step) => ({ ...step, said: describeStep(step) })),
        expect: check.expect.map((each) => ({ ...each, said: describeExpectation(each) })),
      });
      return runForOutput(driver, { script: "node browse.mjs", limitBytes: MAX_VISITS_BYTES, signal });
    }),
  );
  if (!succeeded(outcome)) return { status: "no_evidence", reason: `The browser ${endingOf(outcome)}.`, outcome };
  if (stdout === undefined) return { status: "no_evidence", reason: "Its screenshots are over 48 MiB." };

  const visits = z.array(visitSchema).min(1).parse(JSON.parse(stdout));
  const artifacts = [];
  for (const { screen, screenshot } of visits) {
    if (screenshot) artifacts.push(await context.saveArtifact(`${screen}.png`, Buffer.from(screenshot, "base64")));
  }
  const faults = [...new Set(visits.flatMap((visit) => visit.faults))].map((fault) => {
    const screens = visits.filter((visit) => visit.faults.includes(fault)).map(({ screen }) => screen);
    return `On ${screens.join(" and ")}: ${fault}.`;
  });
  const shown = check.expect.map((each) => `On desktop and phone, it shows ${describeExpectation(each)}.`);
  return { ...fromFaults(faults, [...shown, "The console has no error."]), artifacts };
}

async function layDriver(folder: string, plan: Plan): Promise<void> {
  await layFiles(folder, [
    await insideFile("browse.mjs"),
    { path: "plan.json", bytes: Buffer.from(JSON.stringify(plan)) },
  ]);
}
