import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "@/server/machine/package-root";

const read = (path) => readFileSync(join(packageRoot(), path), "utf8");

/** What the bundle leaves out, and what those packages ask for as peers. */
const BESIDE_THE_BUNDLE = [
  "next",
  "react",
  "react-dom",
  "@opentelemetry/api",
  ...["grpc", "http", "proto"].map((protocol) => `@opentelemetry/exporter-trace-otlp-${protocol}`),
];

test("`dependencies` holds exactly the packages that an installed Belay loads, and the rest is bundled", () => {
  const unbundled = readdirSync(join(packageRoot(), "server"), { recursive: true })
    .filter((file) => file.endsWith(".mjs") && !file.includes("testing/"))
    .map((file) => `server/${file}`);
  const imported = [...unbundled, "server/api/client.ts"].flatMap((file) =>
    [...read(file).matchAll(/^(?:import .*|\}) from "(?!node:|\.)((?:@[^/]+\/)?[^/"]+)/gm)].map(([, name]) => name),
  );
  const listed = Object.keys(JSON.parse(read("package.json")).dependencies);
  expect(listed.toSorted()).toEqual([...new Set([...BESIDE_THE_BUNDLE, ...imported])].toSorted());
});
