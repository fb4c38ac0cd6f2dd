import { spawnSync } from "node:child_process";
import { folderWith } from "@/server/machine/testing/folders";
import { readReportFiles } from "../read";

export const readFile = (content) => readReportFiles([{ path: "report", bytes: Buffer.from(content) }]);

export const listed = ({ cases }) =>
  cases.map(
    ({ status, name, wholeFile, flaky }) => `${status} ${name}${wholeFile ? " (file)" : ""}${flaky ? " (flaky)" : ""}`,
  );

export const has = (command) => spawnSync("sh", ["-c", command], { stdio: "ignore" }).status === 0;

/** Runs commands in a new project, whose folder reads as /workspace in what they print. */
export function project(files) {
  const cwd = folderWith(files);
  return (command) => {
    const { stdout, stderr } = spawnSync("sh", ["-c", command], { cwd, encoding: "utf8" });
    const moved = (text) => text.replaceAll(cwd, "/workspace");
    return [Buffer.from(moved(stdout)), moved(stdout + stderr)];
  };
}
