import {
  deserializeMessage,
  serializeMessage,
  type JSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { BoundedOutput } from "@/server/base/bounded-text";
import { checkEnvironment } from "@/server/sandbox/environment";
import { inServerFolder, install, LAST_WORDS_BYTES, networkKeyOf } from "./install";
import { launchOf } from "./launch";
import { lineReader } from "./lines";
import { MAX_MESSAGE_BYTES, SENT_TOO_MUCH, ServerFault, type Link, type Reached, type Surroundings } from "./link";

/** HOME is sealed, so what programs would keep there goes to the session's own temporary folder. */
const SCRATCH = { XDG_CACHE_HOME: "cache", XDG_STATE_HOME: "state", npm_config_cache: "npm" };

/** Starts a server in a sandbox of its own, which shares only the workspace with the agent's. */
export async function openStdioLink(
  name: string,
  written: Reached<"stdio">,
  surroundings: Surroundings,
  signal: AbortSignal,
): Promise<Link> {
  const { sandbox, hide, onVisits } = surroundings;
  const reached = { ...written, ...launchOf(written) };
  checkEnvironment(reached.env);
  const workspace = await surroundings.workspaceFolder(signal);
  if (!workspace) throw new ServerFault("the workspace's set-up failed");
  const home = await install(name, reached, surroundings, signal);
  const network = { hosts: reached.network, listedIn: networkKeyOf(name) };
  const options = { workspace, home, sealHome: true, env: {}, hide, network, onLastVisits: onVisits };
  const session = await (await sandbox()).open(options);

  const stderr = new BoundedOutput(LAST_WORDS_BYTES);
  let loss: string | undefined;
  let isOpen = true;
  /** With no cause, it is Belay that ends it. */
  const lose = (why?: string): void => {
    if (!isOpen) return;
    [isOpen, loss] = [false, why];
    transport.onclose?.();
  };
  const readLines = lineReader(MAX_MESSAGE_BYTES, (line) => {
    const message = isOpen && messageIn(line);
    if (message) transport.onmessage?.(message);
  });
  // The SDK takes a transport with `pid` and `stderr` for stdio, where silence after its probe means an older server.
  const transport: Transport & { pid: null; stderr: null } = {
    pid: null,
    stderr: null,
    start: async () => {},
    close: async () => lose(),
    async send(message) {
      if (command.write(Buffer.from(serializeMessage(message))) > MAX_MESSAGE_BYTES) lose("it stopped reading");
      if (!isOpen) throw new ServerFault(loss ?? "it was stopped");
    },
  };

  const scratch = Object.entries(SCRATCH).map(([variable, folder]) => [variable, `${session.tempFolder}/${folder}`]);
  const env = { ...Object.fromEntries(scratch), ...reached.env };
  const command = await session
    .attach({
      script: `export WORKSPACE="$PWD"\n${inServerFolder(reached.command, env)}`,
      onStdout: (chunk) => readLines(chunk) || lose(SENT_TOO_MUCH),
      onStderr: (chunk) => stderr.append(chunk),
    })
    .catch(async (error: unknown) => {
      await session.close();
      throw error;
    });
  void command.ended.then((ending) => {
    if (!ending) return lose("its sandbox ended");
    return lose(ending.signal ? `it was killed by ${ending.signal}` : `it exited with code ${ending.exitCode}`);
  });

  return {
    transport,
    get loss() {
      return loss;
    },
    lastWords: () => stderr.text().trim(),
    reportVisits: () => onVisits(session.takeHostVisits()),
    async close() {
      await transport.close();
      await session.close();
    },
  };
}

/** Many servers log to stdout, against the protocol. Such lines are skipped. */
function messageIn(line: string): JSONRPCMessage | undefined {
  const text = line.trim();
  if (!text.startsWith("{") || !text.includes('"jsonrpc"')) return undefined;
  try {
    return deserializeMessage(text);
  } catch {
    return undefined;
  }
}
