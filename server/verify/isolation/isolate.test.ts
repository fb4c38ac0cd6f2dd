import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { Isolation, Service } from "@/server/contract/contract";
import { readSettings } from "@/server/machine/settings";
import type { CommandOutcome } from "@/server/run/values";
import { selectSandbox } from "@/server/sandbox/select";
import { PATIENTLY, sleeper, tempFolder, writeTree } from "@/server/sandbox/testing/fixtures";
import { pathWithBlockedBubblewrap } from "@/server/sandbox/testing/no-sandbox";
import { CannotRun } from "../cannot-run";
import { withIsolated } from "./isolate";

type Run = (script: string) => Promise<CommandOutcome>;

const ECHO = `require("net").createServer({ allowHalfOpen: true }, (s) => s.on("error", () => {}).pipe(s)).listen(4000)`;
const WEB = `require("http").createServer((q, r) => r.end("page " + q.url)).listen(3000, "127.0.0.1")`;

function place(files: Record<string, string>, side: string) {
  const workspace = writeTree(tempFolder(), files);
  return { workspace, home: join(tempFolder(), "home"), env: { SIDE: side }, network: { hosts: [] } };
}

async function isolated<Result>(
  { services = [], operator, ...isolation }: Partial<Isolation> & { services?: Service[]; operator?: object },
  use: (output: (script: string) => Promise<string>, run: Run) => Promise<Result>,
) {
  const input = {
    sandbox: await selectSandbox(readSettings({ PATH: process.env.PATH, HOME: process.env.HOME, ...operator })),
    program: place({ "echo.cjs": ECHO, "web.cjs": WEB }, "program"),
    driver: place({ "expected.txt": "the answer" }, "check"),
    isolation: { ports: [], ...isolation },
    services,
    signal: new AbortController().signal,
  };
  return withIsolated(input, (driver) => {
    const run: Run = (script) => driver.spawn({ script, strict: true, timeoutMs: 60_000, outputLimit: 20_000 });
    return use(async (script) => (await run(script)).output, run);
  });
}

describe("belay-program", { timeout: 120_000 }, () => {
  it("passes arguments, input, both outputs and the exit code through", () =>
    isolated({}, async (output, run) => {
      expect(await output(`belay-program sh -c 'pwd; ls; echo $SIDE'`)).toBe(
        "/workspace\necho.cjs\nweb.cjs\nprogram\n",
      );
      expect(await output(`belay-program printf '[%s]' "it's" '' '$(x) *' $'a\\nb' --help`)).toBe(
        "[it's][][$(x) *][a\nb][--help]",
      );
      expect(await output(`echo in | belay-program sh -c 'cat /dev/stdin; echo err >&2' 2>e | tr a-z A-Z; cat e`)).toBe(
        "IN\nerr\n",
      );
      expect(await output(`(sleep 0.5; echo late) | belay-program cat`)).toBe("late\n");
      expect(await output("belay-program cat; echo closed")).toBe("closed\n");
      expect((await run("belay-program sh -c 'exit 7'")).exitCode).toBe(7);
      expect((await run("belay-program sh -c 'kill -9 $$'")).exitCode).toBe(137);
      expect((await run("belay-program no-such-command")).exitCode).toBe(127);
      expect(await run("belay-program")).toMatchObject({
        exitCode: 125,
        output: expect.stringContaining("name a command"),
      });
    }));

  it("carries binary data exactly, in concurrent calls and to a slow reader", () =>
    isolated({}, async (output) => {
      const script = `head -c 5000000 /dev/urandom > data
        for n in 1 2 3 4; do belay-program tee /dev/stderr < data 2> err$n | (sleep 0.$n; cat) > out$n & done; wait
        for copy in out? err?; do cmp data $copy; done; echo same`;
      expect(await output(script)).toBe("same\n");
    }));

  it("ends when the command ignores its input, or the reader stops", () =>
    isolated({}, async (output) => {
      expect(await output("belay-program echo done < /dev/zero")).toBe("done\n");
      expect(await output("belay-program yes | head -1 || echo $?")).toBe("y\n141\n");
    }));

  it("ends the command when its caller is killed", () =>
    isolated({}, async (_output, run) => {
      const { sleep, count } = sleeper();
      await run(`belay-program ${sleep} & echo $! > pid`);
      await expect.poll(count, PATIENTLY).toBe(1);
      await run("kill $(cat pid)");
      await expect.poll(count, PATIENTLY).toBe(0);
    }));

  it("fails, now and later, once the program has ended its sandbox", () =>
    isolated({ start: "node web.cjs", ports: [3000] }, async (_output, run) => {
      const endSupervisor = `belay-program sh -c 'kill -9 $(cut -d" " -f4 /proc/$PPID/stat); sleep 600'`;
      for (const script of [endSupervisor, "belay-program true"]) {
        expect(await run(script)).toMatchObject({ exitCode: 125, output: expect.stringContaining("sandbox ended") });
      }
      expect(await run(`node -e 'require("net").connect(3000).resume()'`)).toMatchObject({
        exitCode: 1,
        timedOut: false,
      });
    }));
});

describe("an isolated program", { timeout: 120_000 }, () => {
  const services = [{ name: "echo", run: "node echo.cjs", ready: ": <>/dev/tcp/127.0.0.1/4000" }];

  it("answers on the listed ports once it has started, and on no other", () =>
    isolated({ start: "sleep 1; node web.cjs", ports: [3000], services }, async (output, run) => {
      const pages = `Promise.all([...Array(50).keys()].map((n) => fetch("http://localhost:3000/" + n).then((r) => r.text())))`;
      expect(await output(`node -e '${pages}.then((all) => console.log(all[49]))'`)).toBe("page /49\n");
      expect((await run(": <>/dev/tcp/127.0.0.1/4000")).output).toContain("refused");
    }));

  it("gets a connection's bytes and half-close exactly", () =>
    isolated({ ports: [4000], services }, async (output) => {
      const pipe = `process.stdin.pipe(require("net").connect(4000, "127.0.0.1")).pipe(process.stdout)`;
      expect(
        await output(`head -c 5000000 /dev/urandom > data; node -e '${pipe}' < data | cmp - data; echo same`),
      ).toBe("same\n");
    }));

  it("sees no file, process or port of the check", () =>
    isolated({}, async (output, run) => {
      const { sleep } = sleeper();
      await run(
        `node -e '${ECHO}' & ${sleep} & cp expected.txt /tmp; until : <>/dev/tcp/127.0.0.1/4000; do sleep 0.1; done`,
      );
      expect(await output("belay-program find /workspace /tmp /home /run -name expected.txt -o -type s")).toBe("");
      expect(await output("belay-program sh -c 'cat /proc/[0-9]*/cmdline'")).not.toContain(sleep.slice(6));
      expect(await output("belay-program bash -c ': <>/dev/tcp/127.0.0.1/4000'")).toContain("refused");
    }));

  it("is named with its log when it does not start", async () => {
    const starting = isolated({ start: "echo bad config; exit 2", ports: [3000] }, async () => {});
    await expect(starting).rejects.toMatchObject({
      message: "The program exited with code 2.",
      outcome: { output: "bad config\n" },
    });
  });

  it("leaves no process on either side when the check throws", async () => {
    const { sleep, count } = sleeper();
    const throwing = isolated({ start: sleep }, async (_output, run) => {
      await run(`${sleep} &`);
      await expect.poll(count, PATIENTLY).toBe(2);
      throw new Error("broken");
    });
    await expect(throwing).rejects.toThrow("broken");
    expect(count()).toBe(0);
  });

  it("is refused on a port that cannot be opened, and with no sandbox", async () => {
    await expect(isolated({ ports: [80] }, async () => {})).rejects.toThrow(/cannot be offered.*80/);
    const operator = { PATH: pathWithBlockedBubblewrap(tempFolder()), BELAY_ALLOW_UNSANDBOXED: "1" };
    await expect(isolated({ operator }, async () => {})).rejects.toThrow(CannotRun);
  });
});
