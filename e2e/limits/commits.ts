import { execFileSync } from "node:child_process";
import { Readable } from "node:stream";
import { many } from "./row";
import { inFolder } from "./scratch";

// Large commits and uploads, which are small on disk because their files are all alike.

const inRepository = (use) =>
  inFolder({}, (folder) => {
    const git = (args, input) =>
      execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@belay.invalid", ...args.split(" ")], {
        cwd: folder,
        input,
      });
    const id = (args, input) => `${git(args, input)}`.trim();
    git("init --bare --quiet");
    const blob = (content) => `100644 blob ${id("hash-object -w --stdin", content)}`;
    const tree = (entries) => id("mktree", entries.map((entry) => `${entry}\n`).join(""));
    return use({ folder, git, id, blob, tree });
  });

/** Whether a commit can be a base that has `count` files of `size` bytes, and one more if there is a `rest`. */
export const isBase = (count, size, rest) =>
  inRepository(async ({ folder, blob, tree }) => {
    const { checkCommittedTree } = await import("@/server/workspace/capture/committed-tree");
    const { isolatedGit } = await import("@/server/workspace/git/command");
    const file = blob(Buffer.alloc(size));
    const files = (total) => many(total, (each) => `${file}\tf${each}`);
    const thousand = tree(files(1000));
    const folders = many(Math.floor(count / 1000), (each) => `040000 tree ${thousand}\td${each}`);
    const top = tree([...folders, ...files(count % 1000), ...(rest ? [`${blob(Buffer.alloc(rest))}\trest`] : [])]);
    return checkCommittedTree({ context: isolatedGit(folder) }, top, []);
  });

/** Uploads `count` replay files of `size` bytes. */
export const uploadInputs = (count, size) =>
  inRepository(async ({ folder, git, id, blob, tree }) => {
    const { receiveUpload } = await import("@/server/workspace/upload/receive");
    const file = blob(Buffer.alloc(size));
    const manifest = { hidden: [], replays: many(count, (each) => ({ id: `r${each}`, content: file.split(" ")[2] })) };
    const top = tree([`${file}\ta`, `${blob(JSON.stringify(manifest))}\tmanifest.json`]);
    git(`update-ref refs/belay/inputs ${id(`commit-tree -m a ${top}`)}`);
    const bundle = git("bundle create --quiet - refs/belay/inputs");
    return receiveUpload(Readable.from([bundle]), `${folder}/received`, { put: async () => "a" });
  });
