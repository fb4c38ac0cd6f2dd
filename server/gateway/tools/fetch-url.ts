import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import type { ToolDeclaration } from "@/server/contract/tools";
import type { Reply } from "@/server/outbound/exchange";
import { authorityOf, listsHostOf, parseTarget } from "@/server/outbound/host-rules";
import { toolBehind } from "../outside/guarded-hosts";
import { registeredDeclarations } from "../outside/registered";
import { defineTool, type Tool, type ToolResult, type Workplace } from "../tool";
import { hostOf, mayRedirect } from "../web-hosts";
import { textOfPage } from "../web/page-text";
import { MAX_BODY_BYTES, visit } from "../web/visit";

const MAX_URL_LENGTH = 2048;
const PART_BYTES = 30_000;
/** Where a body was cut, half a secret could escape redaction. */
const CUT_MARGIN = 4096;
const HEADERS = { accept: "text/html, text/*;q=0.9, application/json;q=0.9, */*;q=0.5", "accept-encoding": "gzip, br" };

const urlSchema = z
  .string()
  .max(MAX_URL_LENGTH)
  .superRefine((text, context) => {
    const url = URL.parse(text);
    if (!url || !/^https?:$/.test(url.protocol) || !parseTarget(authorityOf(url))) {
      context.addIssue("Give a whole address that starts with http:// or https://");
    } else if (url.username || url.password) context.addIssue("Leave out the user name and password");
  });

export const fetchUrlTool: Tool = defineTool({
  name: "fetch_url",
  description:
    "Read a web page or a text file with a GET. HTML comes back as text with its links, and scripts are not run. " +
    "Only hosts that the contract or its policy allows can be read.",
  risk: "read",
  target: "web",
  input: z.strictObject({
    url: urlSchema,
    offset: z.int().min(0).optional().describe("Where to go on in a long text, as the last result said."),
  }),
  async run({ url, offset = 0 }, workplace) {
    const { settings, recorder, signal } = workplace;
    const first = new URL(url);
    let turnedAway: URL | undefined;
    const unnamed = await unnamedTools(workplace);
    const forbids = (next: URL): string | undefined => {
      const tool = listsHostOf(settings.allowHosts, next) && toolBehind([hostOf(next)], unnamed, settings.allowHosts);
      if (tool) return `it is the service of the project's tool "${tool.name}", which this run was not given`;
      if (mayRedirect(recorder.run, settings, first, next)) return undefined;
      turnedAway = next;
      return "a redirect led there, and it is not listed";
    };
    const { result, events } = await visit({ url, headers: HEADERS, signal }, { ...settings, forbids });
    if (result.kind === "reply") return { ...(await show(result.reply, first, offset, workplace)), events };

    // A redirect's address and a certificate's names are the other side's words too.
    const failure = { ok: false, untrusted: hostOf(first), events } as const;
    if (turnedAway) {
      const error = `It redirects to ${oneLine(workplace.vault.redact(turnedAway.href), MAX_URL_LENGTH)}`;
      const note =
        "That host is not listed, so the redirect was not followed. To ask for it, call fetch_url with that address.";
      return { ...failure, error, notes: [note] };
    }
    const note = result.lasting ? "Trying again will not help." : "Check the address, or try again later.";
    return { ...failure, error: `It could not be fetched: ${result.problem}.`, notes: [note] };
  },
});

/** The operator allowed a private host of theirs for the tool, and not for a run that lacks it. */
async function unnamedTools({ journal, recorder: { run } }: Workplace): Promise<ToolDeclaration[]> {
  const named = new Set(run.pinnedTools.map(({ declaration }) => declaration.name));
  return (await registeredDeclarations(journal.database, run.projectId)).filter(({ name }) => !named.has(name));
}

async function show(reply: Reply, asked: URL, offset: number, { vault, signal }: Workplace): Promise<ToolResult> {
  const page = await textOfPage(reply, signal);
  const redacted = vault.redact(page.text);
  const text = reply.truncated && redacted.length > 2 * CUT_MARGIN ? redacted.slice(0, -CUT_MARGIN) : redacted;
  const end = offset + new TextEncoder().encodeInto(text.slice(offset), new Uint8Array(PART_BYTES)).read;
  const isOk = reply.status < 300;
  const isMoved = reply.url !== asked.href;
  const notes = [
    !isOk && `The server answered ${reply.status}.`,
    ...page.notes,
    reply.truncated && `Only its first ${MAX_BODY_BYTES / 2 ** 20} MiB were read.`,
    end < text.length && `This is characters ${offset} to ${end} of ${text.length}. For more, pass offset ${end}.`,
    offset > 0 && offset >= text.length && `The offset is past the end: the text has ${text.length} characters.`,
  ].filter((note) => note !== false);
  const heading = isMoved ? `Redirected to ${oneLine(vault.redact(reply.url), 400)}\n\n` : "";
  const output = heading + text.slice(offset, end) || "(empty)";
  const marks = { untrusted: hostOf(new URL(reply.url)), notes };
  return isOk ? { ok: true, output, ...marks } : { ok: false, error: output, ...marks };
}
