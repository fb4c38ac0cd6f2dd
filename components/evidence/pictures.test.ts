import { expect, test } from "vitest";
import { picturesAmong, pngSize } from "./pictures";

function header(width, height) {
  const bytes = Buffer.from("89504e470d0a1a0a0000000d49484452".padEnd(66, "0"), "hex");
  bytes.writeUInt32BE(width, 16);
  bytes.writeUInt32BE(height, 20);
  return bytes.toString("base64");
}

test("reads a picture's size from its header", () => {
  expect(pngSize(header(390, 844))).toEqual({ width: 390, height: 844 });
});

test.each([
  ["an empty file", ""],
  ["a header that is cut short", header(1, 1).slice(0, 28)],
  ["an SVG", btoa('<svg xmlns="http://www.w3.org/2000/svg"></svg>')],
  ["a picture with no width", header(0, 10)],
  ["a picture that would fill the memory", header(2 ** 31, 2 ** 31)],
])("gives no size for %s", (_name, base64) => {
  expect(pngSize(base64)).toBeUndefined();
});

test("shows only the first PNGs of a modest size", () => {
  const png = { mediaType: "image/png", bytes: 10 };
  const others = [
    { mediaType: "text/html", bytes: 10 },
    { ...png, bytes: 2 ** 30 },
  ];
  expect(picturesAmong([...others, ...Array(20).fill(png)])).toEqual(Array(12).fill(png));
});
