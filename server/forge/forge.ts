import type { GitLogin } from "@/server/workspace/transport/login";

/** GitLab numbers its issues and its merge requests apart. */
export interface Thread {
  kind: "issue" | "pull";
  number: number;
}

export interface PullRequest {
  number: number;
  url: string;
  state: "open" | "merged" | "closed";
  title: string;
  body: string;
  /** The branch that it is to be merged into. */
  base: string;
  /** It may lag behind a push by a few seconds. */
  headCommit: string;
  /** What the target became. Null until it is merged. */
  mergeCommit: string | null;
  /** Who merged or closed it, where the forge says. */
  endedBy: string | null;
}

export interface Issue {
  number: number;
  url: string;
  title: string;
  body: string;
}

export interface Comment {
  /** Unique among all of a thread's comments and reviews. */
  id: string;
  /** A `review` asks for something: a review that does not approve, a remark on a line, or a thread to resolve. */
  kind: "conversation" | "approval" | "review";
  author: string;
  body: string;
  url: string;
  createdAt: string;
  path?: string | undefined;
  line?: number | undefined;
}

export interface CommitStatus {
  state: "pending" | "success" | "failure";
  context: string;
  /** Cut to what the forge takes. */
  description: string;
  url?: string | undefined;
}

export interface Repository {
  defaultBranch: string;
  isPrivate: boolean;
  /** What the token's user may do. */
  mayPush: boolean;
  mayAdminister: boolean;
}

export type MergeOutcome =
  /** `commit` has the tree of the head that was asked for. */
  | { kind: "merged"; commit: string }
  /** The head is another, or the target has a commit that the head lacks. */
  | { kind: "moved" }
  /** The forge's own rules say no for now, such as a missing approval. A push must not go around them. */
  | { kind: "refused"; reason: string }
  /**
   * The forge's rules have nothing against it, but its own merge could land on a moved target, so none was tried.
   * Push with a lease. `fix` is for when that is refused.
   */
  | { kind: "unguarded"; fix: string };

/**
 * One repository on one forge. Every method rejects with a `ForgeError`, and none sends a request twice. What creates
 * something has a look-up beside it, which reads no search index.
 */
export interface Forge {
  /** The most characters in the body of a pull request, an issue or a comment. A longer one is cut, and keeps its end. */
  readonly bodyLimit: number;
  /** For `withRemoteGit`. */
  remote(): { url: string; login: GitLogin };
  /** The login of the token's user. */
  self(): Promise<string>;
  repository(): Promise<Repository>;
  canWrite(login: string): Promise<boolean>;

  /** From this branch of the repository itself, in any state. An open one comes first. */
  findPullRequest(branches: { head: string; base: string }): Promise<PullRequest | undefined>;
  openPullRequest(request: { head: string; base: string; title: string; body: string }): Promise<PullRequest>;
  readPullRequest(number: number): Promise<PullRequest>;
  updatePullRequest(number: number, change: { title?: string; body?: string; state?: "closed" }): Promise<PullRequest>;
  /** Merges only if the pull request is at `head` and the target has nothing that `head` lacks. Safe to repeat. */
  mergePullRequest(number: number, expected: { head: string }): Promise<MergeOutcome>;
  /** Ends a pull request whose head was pushed to its target. Safe to repeat. */
  markMerged(number: number, commit: string): Promise<void>;
  /** All that people wrote on a pull request, oldest first: its conversation, its reviews and their remarks on lines. */
  reviewComments(number: number): Promise<Comment[]>;

  /** Safe to repeat. */
  setStatus(commit: string, status: CommitStatus): Promise<void>;

  comment(thread: Thread, body: string): Promise<Comment>;
  listComments(thread: Thread): Promise<Comment[]>;

  /** Labels that the repository lacks are made. */
  openIssue(issue: { title: string; body: string; labels: string[] }): Promise<Issue>;
  /** Among the newest issues that the token's user opened, the one whose body holds `marker`. */
  findIssue(marker: string): Promise<Issue | undefined>;

  /** Has the forge send its events to `url`, in place of any webhook to the same address. */
  registerWebhook(hook: { url: string; secret: string }): Promise<void>;
  removeWebhook(url: string): Promise<void>;
}
