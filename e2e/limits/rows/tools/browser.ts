import { many, padded, page, refused, row, slow, within, x } from "../../row";

const browser = (args) =>
  slow(async (n) =>
    (await import("@/server/gateway/tools/browser")).browserTool.input.safeParse({ action: "dom", ...args(n) }),
  );
const browserLog = (texts, isWhole) =>
  slow(async (n) => {
    const listeners = {};
    const log = new (await import("@/server/gateway/browser/inside/page-log.mjs")).PageLog({
      on: (name, listener) => (listeners[name] = listener),
    });
    for (const text of texts(n)) listeners.console({ type: () => "log", text: () => text });
    return isWhole(log.take(), n);
  });

const acted = (html, request, isWhole) =>
  slow(async (n) => {
    const [{ chromium }, { act }] = await Promise.all([
      import("playwright-core"),
      import("@/server/gateway/browser/inside/actions.mjs"),
    ]);
    const launched = await chromium.launch({ executablePath: process.env.BELAY_TEST_CHROMIUM });
    try {
      const tab = await launched.newPage();
      await tab.setContent(html(n));
      const { text, image: shot = "" } = await act(tab, request);
      return isWhole({ text, shot: Buffer.from(shot, "base64") }, n);
    } finally {
      await launched.close();
    }
  });
const isNotCut = ({ text }) => !text.includes("and more");
/** A PNG needs three bytes for each of its pixels. */
const noise = (bytes) => `<canvas width="1000" height="${Math.round(bytes / 3000)}"></canvas><script>
  const pen = document.querySelector("canvas").getContext("2d"), image = pen.createImageData(1000, pen.canvas.height);
  image.data.forEach((_, at) => (image.data[at] = at % 4 === 3 ? 255 : Math.random() * 256));
  pen.putImageData(image, 0, 0);</script>`;

export const BROWSER_ROWS = page("browser", "Browser", [
  refused(
    "`timeout_s` of a browser action (15 by default)",
    120,
    "",
    browser((n) => ({ timeout_s: n })),
  ),
  refused(
    "Its `url`",
    8000,
    "characters",
    browser((n) => ({ url: padded("https://a.example/", n) })),
  ),
  refused(
    "Its `selector`",
    2000,
    "characters",
    browser((n) => ({ selector: x(n) })),
  ),
  refused(
    "Its `text`",
    100_000,
    "characters",
    browser((n) => ({ text: x(n) })),
  ),
  row(
    "Matches of `dom`",
    "gateway/browser/inside/actions.mjs#MAX_MATCHES",
    "",
    "The rest are left out",
    acted((n) => "<p>a".repeat(n), { action: "dom", selector: "p" }, isNotCut),
  ),
  row(
    "Text of `dom`",
    "gateway/browser/inside/actions.mjs#MAX_SNAPSHOT_CHARACTERS",
    "characters",
    "Cut",
    acted((n) => `<p>${x(n - "- paragraph: ".length)}`, { action: "dom", selector: "p" }, isNotCut),
  ),
  row(
    "Entries of `console`",
    "gateway/browser/inside/page-log.mjs#MAX_ENTRIES",
    "",
    "The oldest are dropped, errors last",
    browserLog(many, (log) => !log.includes("dropped")),
  ),
  row(
    "One entry",
    "gateway/browser/inside/page-log.mjs#MAX_ENTRY_CHARACTERS",
    "characters",
    "Cut",
    browserLog(
      (n) => [x(n - "log: ".length)],
      (log, n) => log.length === n,
    ),
  ),
  row(
    "The height of a screenshot",
    "gateway/browser/inside/actions.mjs#TALLEST_SHOT",
    "pixels",
    "Cut",
    acted(
      (n) => `<body style="margin: 0; height: ${n}px">`,
      { action: "screenshot", fullPage: true },
      ({ shot }, n) => shot.readUInt32BE(20) === n,
    ),
  ),
  row(
    "A screenshot as PNG",
    "gateway/browser/inside/actions.mjs#LARGEST_PNG",
    "bytes",
    "It is a JPEG",
    within(
      0.25,
      acted(noise, { action: "screenshot" }, ({ shot }) => shot.includes("IHDR")),
    ),
  ),
]);
