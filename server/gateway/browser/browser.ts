import { join } from "node:path";
import { BoundedOutput } from "@/server/base/bounded-text";
import { BelayError } from "@/server/base/errors";
import { packageRoot } from "@/server/machine/package-root";
import { ensureProgram } from "@/server/machine/programs";
import type { Settings } from "@/server/machine/settings";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import { orNothing } from "@/server/sandbox/paths";
import type { AttachedCommand, SandboxSession } from "@/server/sandbox/sandbox";
import { layChromium } from "@/server/verify/declared/chromium";
import { layFiles, readFiles } from "@/server/workspace/loose-files";
import { answerSchema, type Answer, type Request } from "./protocol";

const MAX_ANSWER_BYTES = 8 * 1024 * 1024;
const DIAGNOSTIC_BYTES = 1500;
/** Beyond an action's own timeout: for Chromium to start, and for the driver to find that a page hangs. */
const GRACE_MS = 45_000;

/** A browser lives and ends with the agent's sandbox. */
const browsers = new WeakMap<SandboxSession, Browser>();
/** The command that starts one. Its files are read-only in the sandbox, so they are laid once. */
const drivers = new WeakMap<SandboxSession, string[]>();

export function browserIn(session: SandboxSession): Browser | undefined {
  return browsers.get(session);
}

/** In the agent's own sandbox, so that it has that loopback, that proxy and those limits, and no more. */
export async function startBrowser(session: SandboxSession, settings: Settings): Promise<Browser> {
  const command = drivers.get(session) ?? (await layDriver(session, settings));
  drivers.set(session, command);
  const browser = new Browser();
  await browser.start(session, command);
  browsers.set(session, browser);
  return browser;
}

async function layDriver({ kit, lacks }: SandboxSession, settings: Settings): Promise<string[]> {
  const refusal = lacks.hostPrograms ?? lacks.loopback;
  if (refusal) throw new BelayError("setup", refusal);
  if (!kit) throw new Error("The browser needs a session with a kit.");
  const chromium = await layChromium(await ensureProgram("chromium", settings), kit, settings);
  await layFiles(kit.folder, await readFiles(join(packageRoot(), "server/gateway/browser/inside"), "*.mjs", Infinity));
  return [process.execPath, `${kit.seenAt}/drive.mjs`, chromium];
}

export class Browser {
  /** Set once it has ended: what it printed last. */
  lastWords: string | undefined;
  #command: AttachedCommand | undefined;
  #unread: Buffer[] = [];
  #unreadBytes = 0;
  #onAnswer: ((answer: Answer) => void) | undefined;

  async start(session: SandboxSession, command: string[]): Promise<void> {
    const diagnostics = new BoundedOutput(DIAGNOSTIC_BYTES);
    this.#command = await session.attach({
      script: `unset NODE_OPTIONS; cd /; exec ${command.map(quote).join(" ")}`,
      onStdout: (chunk) => this.#receive(chunk),
      onStderr: (chunk) => diagnostics.append(chunk),
    });
    void this.#command.ended.then(() => this.#lose("crashed", diagnostics.text().trim()));
  }

  /** After a `hung` or a `crashed` answer the browser has ended. */
  async ask(request: Request, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    if (this.lastWords !== undefined) return { status: "crashed", text: this.lastWords };
    const giveUp = (): void => this.#lose("hung", "");
    const timer = setTimeout(giveUp, request.timeoutMs + GRACE_MS);
    signal.addEventListener("abort", giveUp);
    const answer = await new Promise<Answer>((resolve) => {
      this.#onAnswer = resolve;
      // Encoded, because readline also ends a line at characters that JSON leaves as they are.
      this.#command?.write(Buffer.from(`${encodeURIComponent(JSON.stringify(request))}\n`));
    });
    clearTimeout(timer);
    signal.removeEventListener("abort", giveUp);
    if (answer.status === "hung" || answer.status === "crashed") this.#lose(answer.status, answer.text);
    return answer;
  }

  #receive(chunk: Buffer): void {
    if ((this.#unreadBytes += chunk.length) > MAX_ANSWER_BYTES)
      return this.#lose("crashed", "Its answer was over 8 MiB.");
    this.#unread.push(chunk);
    if (!chunk.includes("\n")) return;
    const line = Buffer.concat(this.#unread.splice(0)).toString();
    this.#unreadBytes = 0;
    const answer = orNothing(() => answerSchema.parse(JSON.parse(line)));
    if (answer) this.#onAnswer?.(answer);
    else this.#lose("crashed", "Its answer could not be read.");
  }

  #lose(status: "hung" | "crashed", text: string): void {
    this.lastWords ??= text;
    this.#command?.stop();
    this.#onAnswer?.({ status, text });
  }
}
