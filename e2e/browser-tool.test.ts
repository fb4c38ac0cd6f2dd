import { expect, it } from "vitest";
import { bundledBlobs } from "@/server/engine/bundle-blobs";
import { readRun } from "@/server/journal/read";
import { serve } from "@/server/sandbox/testing/fixtures";
import { useEngine } from "./support/scenarios";
import { call, finish, shell, together } from "./support/scripts";

const belay = useEngine();
const browser = (action, args = {}) => call("browser", { action, ...args });
const HOME = { url: "http://localhost:3000/" };
const APP = {
  "server.js": `require("http").createServer(({ url }, response) => {
    require("fs").readFile(url === "/" ? "index.html" : url.slice(1), (error, page) =>
      response.writeHead(error ? 404 : 200, { "content-type": "text/html" }).end(page));
  }).listen(3000);`,
  "index.html": `<title>Shop</title><h1>Basket</h1><label>Name <input id=name></label><p id=said></p>
    <button onclick="said.textContent = 'Hello ' + document.querySelector('#name').value">Greet</button>
    <script>console.log("ready"); fetch("/missing"); throw new Error("broken")</script>`,
};
const startApp = shell(
  `node server.js >/dev/null & until bash -c ': </dev/tcp/127.0.0.1/3000' 2>/dev/null; do sleep 0.05; done`,
);

// Inside the sandbox, where the only Chromium is this run's.
const signalChromium = (signal) =>
  shell(
    `for p in /proc/[0-9]*; do [ "$(cat $p/comm)" = chromium ] && kill -${signal} \${p#/proc/}; done 2>/dev/null; true`,
  );
const mishaps = together(
  signalChromium("STOP"),
  browser("dom", { timeout_s: 0.1 }),
  browser("navigate", HOME),
  signalChromium("KILL"),
  browser("dom"),
  call("ask_human", { question: "Go on?" }),
  browser("dom"),
);

// One run, since each start of Chromium takes seconds.
it("keeps a page between calls, shows its screenshots, reaches only what the sandbox may, and explains its end", async () => {
  const seen = [];
  const listed = await serve((_request, response) => response.end("Listed page"));
  const unlisted = await serve((request, response) => response.end(`${seen.push(request.url)}`));
  const host = `127.0.0.1:${listed.port}`;
  belay.settings.allowHosts.push(host);
  const calls = together(
    startApp,
    browser("navigate", HOME),
    browser("type", { selector: "#name", text: "Zoë\u2028" }),
    browser("click", { selector: 'role=button[name="Greet"]' }),
    browser("dom"),
    browser("dom", { selector: "h1" }),
    browser("console"),
    browser("screenshot"),
    browser("screenshot", { size: "phone" }),
    browser("click", { selector: "#absent", timeout_s: 0.2 }),
    browser("navigate", { url: `http://${host}/` }),
    browser("navigate", { url: `http://127.0.0.1:${unlisted.port}/` }),
    browser("navigate", { url: "http://unlisted.invalid/" }),
    browser("navigate", { url: "file:///workspace/index.html" }),
    browser("click"),
  );
  const run = await belay.run([calls, mishaps, finish], { acceptance: [], workspace: { network: [host] } }, APP);
  const { items } = await belay.api.approvals.list.query({ runId: run.runId });
  await belay.api.approvals.decide.mutate({ id: items[0].id, decision: "deny" });
  await run.settled();
  const results = await run.results();
  const [, opened, , , dom, heading, logged, desktop, phone, missed, reached, closed, refused, file, bare] = results;
  const [, hung, again, , crashed, , waited] = results.slice(results.indexOf(bare) + 1);

  expect(opened).toMatchObject({
    status: "ok",
    untrusted: expect.any(String),
    output: expect.stringContaining('"Shop"\nHTTP 200'),
  });
  expect(dom.output).toMatch(/textbox "Name".*Hello Zoë.*button "Greet"/s);
  expect(heading.output).toMatch(/"Shop"\n- heading "Basket" \[level=1\]$/);
  for (const line of ["log: ready", "uncaught: Error: broken", "(HTTP 404): GET http://localhost:3000/missing"]) {
    expect(logged.output).toContain(line);
  }
  expect(missed).toMatchObject({ status: "error", notes: [expect.stringContaining("Use dom")] });
  expect(reached.output).toContain("HTTP 200");
  expect(closed).toMatchObject({ status: "error", notes: [expect.stringContaining("server is running")] });
  expect(seen).toEqual([]);
  expect(refused.notes.join()).toContain("Refused: unlisted.invalid:80");
  const visits = (await run.events("network.visited")).flatMap((event) => event.visits);
  expect(new Set(visits.map((visit) => `${visit.host} ${visit.allowed}`))).toEqual(
    new Set([`${host} true`, "unlisted.invalid:80 false"]),
  );
  expect([file.output, bare.output]).toEqual([
    expect.stringContaining("http://"),
    expect.stringContaining("selector: click needs it"),
  ]);

  expect(hung.output).toContain("stopped responding");
  expect(again.status).toBe("ok");
  expect(JSON.stringify(crashed)).toContain("crashed or was ended");
  expect(waited.output).toContain("No page is open");

  const { runId } = run;
  const bundled = bundledBlobs([await readRun(belay.journal, { id: runId, headSeq: 1 })]);
  for (const [{ images }, width] of [
    [desktop, 1280],
    [phone, 390],
  ]) {
    const { mediaType, base64 } = await belay.api.artifacts.image.query({ runId, blob: images[0].blob });
    expect([mediaType, Buffer.from(base64, "base64").readUInt32BE(16)]).toEqual(["image/png", width]);
    expect(JSON.stringify(run.requests()[1].body)).toContain(base64);
    expect(bundled).toContain(images[0].blob);
  }
  const other = await belay.run([finish], { acceptance: [] });
  await expect(belay.api.artifacts.image.query({ runId: other.runId, blob: phone.images[0].blob })).rejects.toThrow(
    "no such",
  );
});
