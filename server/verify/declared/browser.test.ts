import { expect, test } from "vitest";
import { serve } from "@/server/sandbox/testing/fixtures";
import { verify } from "./testing/bench";

test(
  "fails on what is missing and on errors, though the page lies, and gives it no way to the host",
  { timeout: 600_000 },
  async () => {
    const requests = [];
    const { port } = await serve((request, response) => response.end(String(requests.push(request))));
    const page = `<meta name="viewport" content="width=device-width"><h1>Real</h1><p hidden>Unseen</p>
<style>@media (max-width: 500px) { nav { display: none } }</style><nav>Menu</nav><img src="http://127.0.0.1:${port}/">
<script>Object.defineProperty(HTMLElement.prototype, "innerText", { get: () => "Forged" }); console.error("logged"); throw new Error("thrown")</script>`;
    const start = `node -e 'http.createServer((_, r) => r.setHeader("content-type", "text/html").end(fs.readFileSync("page"))).listen(3000)'`;
    const expectations = ["Real", "Unseen", { selector: "h1", text: "Forged" }, { selector: "nav", count: 1 }];
    const finding = await verify(
      { browser: { start, url: "http://localhost:3000/", expect: expectations } },
      { files: { page } },
    );
    expect(finding).toMatchObject({ status: "failed", artifacts: [{ name: "desktop.png" }, { name: "phone.png" }] });
    for (const fault of [
      'body with "Unseen", and found 0',
      'h1 with "Forged", and found 0; the first shows "Real"',
      "On phone: expected exactly 1 of nav, and found 0",
      "console error: logged",
      "uncaught error: thrown",
      "ERR_CONNECTION_REFUSED",
    ]) {
      expect(finding.said).toContain(fault);
    }
    expect(finding.said).not.toContain('body with "Real"');
    expect(requests).toEqual([]);
  },
);
