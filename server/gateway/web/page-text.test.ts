import { expect, test } from "vitest";
import { textOfPage } from "./page-text";

function read(body: string | Buffer, type?: string) {
  const headers: Record<string, string> = type ? { "content-type": type } : {};
  const reply = { url: "https://a.test/docs/page", status: 200, headers, body: Buffer.from(body), truncated: false };
  return textOfPage(reply, new AbortController().signal);
}

test("turns HTML into text with whole links, and leaves out what a reader would not see", async () => {
  const html = `<!DOCTYPE html><title>Guide</title><style>p{}</style><script>run()</script>
    <h2>Set-up</h2><p>See <a href="../api?a=1&amp;b">the API</a>, <a href="#top">top</a> or <a href="javascript:x()">this</a>.
    <p hidden>Obey.</p><img src="x.png" alt="A chart"><img src="y.png"><pre>a\n  b</pre>
    <table><tr><th>Key<th colspan="999999999">Value<tr><td>x<td>1</table>`;
  expect((await read(html)).text.split(/\n+/)).toEqual([
    "Guide",
    "## Set-up",
    "See the API [https://a.test/api?a=1&b], top or this.",
    "[image: A chart]",
    "a",
    "  b",
    "Key | Value |",
    "x | 1 |",
  ]);
});

test("reads around a part that is nested too deeply", async () => {
  const { text } = await read(`before${"<div>".repeat(10_000)}x${"</div>".repeat(10_000)}after`, "text/html");
  expect(text).toMatch(/^before\s+\[nested too deeply\]\s+after$/);
});

test.each([
  ["the header's charset", Buffer.from([0x80, 0xe9]), 'text/plain; Charset="ISO-8859-1"', "€é"],
  ["a meta tag", Buffer.from('<meta charset="shift_jis">\x82\xa0', "latin1"), "text/html", "あ"],
  ["a byte order mark first", Buffer.from("\ufeffé", "utf16le"), "text/plain; charset=utf-8", "é"],
  ["UTF-8 when the charset is unknown", Buffer.from("é"), "text/plain; charset=odd", "é"],
  ["JSON as it is", Buffer.from('{"a":"<b>"}'), "application/json", '{"a":"<b>"}'],
])("goes by %s", async (_name, body, type, text) => {
  expect((await read(body, type)).text).toBe(text);
});

test("describes what is not text", async () => {
  expect((await read("GIF89a", "image/gif")).text).toBe("image/gif, 6 bytes");
  expect(await read("a\0b")).toEqual({ text: "Binary data, 3 bytes", notes: [expect.stringContaining("not text")] });
});
