import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const ENV = {
  PATH: process.env.PATH,
  HOME: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Maintainer",
  GIT_AUTHOR_EMAIL: "maintainer@example.test",
  GIT_COMMITTER_NAME: "Maintainer",
  GIT_COMMITTER_EMAIL: "maintainer@example.test",
};

/** A bare repository with the branch `main`, served by `git http-backend`. */
export function hostRepository() {
  const folder = mkdtempSync(join(tmpdir(), "belay-forge-"));
  const gitDir = join(folder, "repository.git");
  const env = { ...ENV, GIT_DIR: gitDir, GIT_INDEX_FILE: join(folder, "index") };
  const git = (args, input?) =>
    execFileSync("git", args, { env, input, encoding: "utf8", stdio: "pipe" }).replace(/\n$/, "");
  git(["init", "--bare", "--template=", "--initial-branch=main"]);

  const readBranches = () =>
    new Map(
      git(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"])
        .split("\n")
        .filter(Boolean)
        .map((line) => line.split(" ")),
    );

  return {
    gitDir,
    git,
    readBranches,
    remove: () => rmSync(folder, { recursive: true, force: true }),
    /** How many commits `one` has that `other` lacks. */
    countAhead: (one, other) => Number(git(["rev-list", "--count", one, `^${other}`])),
    setBranch: (branch, commit) => git(["update-ref", `refs/heads/${branch}`, commit]),

    /** A null file is deleted. */
    commitOn(parent, files, message) {
      git(["read-tree", parent ?? "--empty"]);
      const entries = Object.entries(files).map(([path, content]) =>
        content === null
          ? `0 ${"0".repeat(40)}\t${path}\0`
          : `100644 ${git(["hash-object", "-w", "--stdin"], content)}\t${path}\0`,
      );
      git(["update-index", "-z", "--index-info"], entries.join(""));
      return git(["commit-tree", git(["write-tree"]), ...(parent ? ["-p", parent] : []), "-m", message]);
    },

    /** Undefined for a conflict. */
    mergeCommit(target, head, message) {
      try {
        return git([
          "commit-tree",
          git(["merge-tree", "--write-tree", target, head]),
          "-p",
          target,
          "-p",
          head,
          "-m",
          message,
        ]);
      } catch {
        return undefined;
      }
    },

    refusePushesTo(branch, message) {
      git(["config", "core.hooksPath", folder]);
      const hook = `#!/bin/sh\n[ "$1" != refs/heads/${branch} ] || { echo '${message}' >&2; exit 1; }\n`;
      writeFileSync(join(folder, "update"), hook, { mode: 0o755 });
    },

    async answerGit(request, path, query, body) {
      const cgi = {
        GIT_PROJECT_ROOT: folder,
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROTOCOL: request.headers["git-protocol"] ?? "",
        PATH_INFO: `/repository.git/${path}`,
        QUERY_STRING: query,
        REMOTE_USER: "someone",
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers["content-type"] ?? "",
        CONTENT_LENGTH: String(body.length),
        HTTP_CONTENT_ENCODING: request.headers["content-encoding"] ?? "",
      };
      const output = await new Promise((resolve) => {
        const options = { env: { ...ENV, ...cgi }, encoding: "buffer", maxBuffer: 2 ** 28 };
        execFile("git", ["http-backend"], options, (_, stdout) => resolve(stdout))
          .stdin.on("error", () => {})
          .end(body);
      });
      const end = output.indexOf("\r\n\r\n");
      const { Status = "200", ...headers } = Object.fromEntries(
        output
          .toString("latin1", 0, end)
          .split("\r\n")
          .map((line) => line.split(": ")),
      );
      return { status: Number.parseInt(Status), headers, bytes: output.subarray(end + 4) };
    },
  };
}
