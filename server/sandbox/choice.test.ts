import { expect, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { chooseSandbox } from "./choice";
import { selectSandbox } from "./select";
import { tempFolder, writeTree } from "./testing/fixtures";

const image = "node:24-bookworm";

test("picks the system's own kind, or a container once there is an image", () => {
  expect(chooseSandbox({}, "linux")).toEqual({ kind: "bubblewrap" });
  expect(chooseSandbox({ BELAY_SANDBOX: " Auto " }, "darwin")).toEqual({ kind: "seatbelt" });
  const PATH = writeTree(tempFolder(), { docker: "" });
  expect(chooseSandbox({ PATH, BELAY_SANDBOX_IMAGE: image })).toEqual({ kind: "docker", image });
  writeTree(PATH, { podman: "" });
  expect(chooseSandbox({ PATH, BELAY_SANDBOX_IMAGE: image })).toEqual({ kind: "podman", image });
  expect(chooseSandbox({ PATH, BELAY_SANDBOX_IMAGE: image, BELAY_SANDBOX: "docker" })).toEqual({
    kind: "docker",
    image,
  });
});

test.each([
  [{ BELAY_SANDBOX: "none" }, "Use auto, bubblewrap, seatbelt, podman, docker."],
  [{ BELAY_SANDBOX: "docker" }, "Set BELAY_SANDBOX_IMAGE"],
  [{ BELAY_SANDBOX_IMAGE: "--privileged" }, "Set BELAY_SANDBOX_IMAGE"],
  [{ BELAY_SANDBOX: "bubblewrap", BELAY_SANDBOX_IMAGE: image }, "uses no image"],
])("refuses %j, even where no sandbox is allowed", async (env, fix) => {
  const selected = selectSandbox(readSettings({ ...env, BELAY_ALLOW_UNSANDBOXED: "1" }));
  await expect(selected).rejects.toMatchObject({ kind: "bad_input", message: expect.stringContaining(fix) });
});

test.each([
  [{ BELAY_SANDBOX: "seatbelt" }, "seatbelt needs macOS"],
  [{ BELAY_SANDBOX: "podman", BELAY_SANDBOX_IMAGE: image }, "podman is not on PATH"],
])("does not fall back from %j to another kind", async (env, cause) => {
  await expect(selectSandbox(readSettings({ ...env, PATH: tempFolder() }))).rejects.toThrow(cause);
});
