import fc from "fast-check";
import { expect, test } from "vitest";
import { hitsIn, searchRequest, type SearchRequest } from "./search-service";

const requestAt = (url: string, query = "a b") => searchRequest({ BELAY_SEARCH_URL: url }, query) as SearchRequest;

test.each(["https://s.test/x", " https://s.test/x/ ", "https://s.test/x/search"])(
  "finds SearXNG's API from %j",
  (url) => {
    expect(requestAt(url).url.href).toBe("https://s.test/x/search?q=a+b&format=json");
  },
);

test("no query changes any other part of the address", () => {
  const property = fc.property(fc.string({ unit: "grapheme" }), (query) => {
    const { url } = requestAt("https://s.test/find?q={query}&n=5", query);
    expect([url.origin, url.pathname, ...url.searchParams]).toEqual([
      "https://s.test",
      "/find",
      ["q", query],
      ["n", "5"],
    ]);
  });
  fc.assert(property, { seed: 4 });
});

test("names the setting that is wrong", () => {
  for (const url of ["s.test", "https://{query}s.test/"]) expect(requestAt(url, "a")).toContain("BELAY_SEARCH_URL");
  expect(searchRequest({ BELAY_SEARCH_URL: "https://s.test", BELAY_SEARCH_HEADER: "key" }, "a")).toContain(
    "Name: value",
  );
});

test("reads Brave's results, and skips entries with no web address", () => {
  const results = [{ url: "https://a.test", title: null, description: "d" }, { url: "javascript:x" }, 7];
  expect(hitsIn(JSON.stringify({ type: "search", web: { results } }))).toEqual([
    { url: "https://a.test", title: "", snippet: "d" },
  ]);
  expect(['{"type":"search"}', "<html>", "{}"].map(hitsIn)).toEqual([[], undefined, undefined]);
});
