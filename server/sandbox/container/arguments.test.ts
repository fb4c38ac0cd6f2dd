import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { DEFAULT_LIMITS } from "../limits/ceilings";
import { selectSandbox } from "../select";
import { tempFolder, writeTree } from "../testing/fixtures";
import { runArguments } from "./arguments";

const argumentsOf = (fields = {}) =>
  runArguments({
    runtime: "docker",
    name: "n",
    image: "i",
    asRoot: false,
    mounts: [],
    limits: DEFAULT_LIMITS,
    ...fields,
  });

test.each(["docker", "podman"])("%s gets no network, pulls nothing, and keeps two capabilities", (runtime) => {
  const args = argumentsOf({ runtime });
  expect(args).toEqual(expect.arrayContaining(["--network=none", "--pull=never", "--read-only", "--log-driver=none"]));
  expect(args.filter((arg) => /^--(cap|privileged|security)/.test(arg))).toEqual([
    "--security-opt=no-new-privileges",
    "--cap-drop=ALL",
    "--cap-add=SETUID",
    "--cap-add=SETGID",
  ]);
  expect(args.includes("--userns=keep-id")).toBe(runtime === "podman");
});

test.each(["a,source=/", 'a",readonly=false,"', "a:b c\nd"])("the path %j stays one field of its mount", (name) => {
  const mounts = [{ source: `/w/${name}`, target: `/workspace/${name}` }];
  const option = argumentsOf({ mounts }).find((arg) => arg.startsWith("--mount="));
  expect(parse(option.replace("--mount=", ""))).toEqual([
    ["type=bind", `source=/w/${name}`, `target=/workspace/${name}`, "readonly"],
  ]);
});

test("refuses a path that the runtime would misread", () => {
  expect(() => argumentsOf({ mounts: [{ source: "/a\r\n", target: "/b" }] })).toThrow("cannot be mounted");
});

test.each([
  ['echo "no such image$OPENAI_API_KEY" >&2; exit 1', /\(no such image\).*`podman pull tools`/],
  [`echo '[{"Id": "1", "Config": {"Volumes": {"/data": {}}}}]'`, /tools has the volume \/data/],
])("refuses an image that is missing or has a volume, and gives the runtime no key", async (answer, message) => {
  const PATH = writeTree(tempFolder(), { podman: `#!/bin/sh\n${answer}\n` });
  const settings = readSettings({ PATH, BELAY_SANDBOX_IMAGE: "tools", OPENAI_API_KEY: "private" });
  await expect(selectSandbox(settings)).rejects.toThrow(message);
});
