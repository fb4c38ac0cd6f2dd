import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { imageTypeOf, MAX_IMAGE_BYTES } from "@/server/base/images";
import { listed } from "@/server/receipt/not-verified";
import type { HostVisit } from "@/server/run/values";
import { CannotRun } from "@/server/verify/cannot-run";
import { browserIn, startBrowser } from "../browser/browser";
import { ACTIONS, type Answer } from "../browser/protocol";
import { defineTool, type Tool, type ToolResult, type Workplace } from "../tool";

const DEFAULT_TIMEOUT_S = 15;
const SCREENS = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 844 } };
const NEEDS: Record<string, ("url" | "selector" | "text")[]> = {
  navigate: ["url"],
  click: ["selector"],
  type: ["selector", "text"],
};

const NO_PAGE =
  "No page is open. The browser and your background jobs end when the run waits or you finish. Start your server if it is not running, then navigate.";
const ADVICE: Record<Exclude<Answer["status"], "ok">, string> = {
  failed: "The action failed. Use dom to see what the page holds, and a selector that matches one visible element.",
  hung: "The page stopped responding, so the browser was closed. Look for an endless loop in its scripts, then navigate again.",
  crashed: "The browser crashed or was ended, and its page is gone. Navigate again to start a new one.",
};
const NOT_LOADED =
  "The page did not load. Check that its server is running (run_command with background), or that workspace.network lists its host.";

const input = z
  .strictObject({
    action: z.enum(ACTIONS),
    url: z
      .string()
      .max(8000)
      .refine(
        (url) => /^https?:\/\//i.test(url) && URL.canParse(url),
        "must be a URL that starts with http:// or https://",
      )
      .optional()
      .describe("For navigate."),
    selector: z
      .string()
      .min(1)
      .max(2000)
      .optional()
      .describe('CSS, text=Save or role=button[name="Save"]. For click and type; narrows dom.'),
    text: z.string().max(100_000).optional().describe("For type: replaces the field's value, or picks an option."),
    submit: z.boolean().optional().describe("For type: press Enter afterwards."),
    size: z.enum(["desktop", "phone"]).optional().describe("Resizes the window first. It starts as desktop."),
    full_page: z.boolean().optional().describe("For screenshot: also what lies below the window."),
    timeout_s: z.number().min(0.1).max(120).optional().describe(`Default ${DEFAULT_TIMEOUT_S}.`),
  })
  .superRefine((args, context) => {
    for (const key of NEEDS[args.action] ?? []) {
      if (args[key] === undefined)
        context.addIssue({ code: "custom", path: [key], message: `${args.action} needs it` });
    }
  });
type Input = z.infer<typeof input>;

export const browserTool: Tool = defineTool({
  name: "browser",
  description:
    "Use a Chromium page that stays open between calls. It reaches your own servers on localhost and the hosts that " +
    "commands may reach. Navigate first. dom gives the page's roles, names and text; console gives new messages, " +
    "errors and failed requests.",
  // A click can do whatever a command could.
  risk: "reversible",
  target: "sandbox",
  input,
  async run(args, workplace) {
    try {
      return await browse(args, workplace);
    } catch (error) {
      if (!(error instanceof CannotRun || error instanceof BelayError)) throw error;
      return { ok: false, error: `The browser did not start. ${error.message}` };
    }
  },
});

async function browse(args: Input, workplace: Workplace): Promise<ToolResult> {
  const { size, full_page: fullPage, timeout_s: timeoutS = DEFAULT_TIMEOUT_S, ...step } = args;
  const session = await workplace.session();
  let browser = browserIn(session);
  if (step.action === "navigate" && (!browser || browser.lastWords !== undefined)) {
    browser = await startBrowser(session, workplace.settings);
  }
  if (!browser) return { ok: false, error: NO_PAGE };

  const request = { ...step, fullPage, viewport: size && SCREENS[size], timeoutMs: timeoutS * 1000 };
  const { status, text, image, unreadErrors } = await browser.ask(request, workplace.signal);
  const visits = session.takeHostVisits();
  const events: ToolResult["events"] = visits.length > 0 ? [{ type: "network.visited", by: "agent", visits }] : [];
  const notes = [...refusalsIn(visits), ...session.takeLimitNotes()];
  const untrusted = "a page in the browser";
  if (status !== "ok") {
    const advice = status === "failed" && step.action === "navigate" ? NOT_LOADED : ADVICE[status];
    return {
      ok: false,
      events,
      ...(text ? { error: text, untrusted, notes: [advice, ...notes] } : { error: advice, notes }),
    };
  }
  if (unreadErrors) notes.push(`Errors that the console action would show: ${unreadErrors}.`);
  if (image === undefined) return { ok: true, output: text, untrusted, notes, events };

  const bytes = Buffer.from(image, "base64");
  const mediaType = imageTypeOf(bytes);
  if (!mediaType || bytes.length > MAX_IMAGE_BYTES) {
    return { ok: false, error: "The screenshot is too large. Take it without full_page.", notes, events };
  }
  const images = [{ blob: await workplace.journal.blobs.put(bytes), mediaType }];
  return { ok: true, output: text, images, untrusted, notes, events };
}

function refusalsIn(visits: HostVisit[]): string[] {
  const refused = visits.filter(({ allowed }) => !allowed).map(({ host }) => host);
  return refused.length > 0
    ? [`Refused: ${listed(refused)}. The browser reaches only localhost and workspace.network.`]
    : [];
}
