import { z } from "zod";
import type { Happening, Source } from "./events";
import { branchOf, commitId, isDeletion, issueShape, login, number, text, webUrl } from "./shapes";

// The payloads that Gitea words as GitHub does.

const FAILED_RUNS = ["failure", "timed_out", "startup_failure"];

export function actionOf(payload: unknown): string {
  return z.object({ action: text }).parse(payload).action;
}

export function withSource(happening: Happening | undefined, payload: unknown): (Happening & Source) | undefined {
  if (!happening) return undefined;
  const shape = z.object({ sender: login, repository: z.object({ full_name: z.string() }) });
  const { sender, repository } = shape.parse(payload);
  return { ...happening, sender, repository: repository.full_name };
}

export function newComment(payload: unknown): Happening | undefined {
  if (actionOf(payload) !== "created") return undefined;
  const { issue, comment } = z
    .object({ issue: issueShape, comment: z.object({ body: text, html_url: webUrl }) })
    .parse(payload);
  const isPull = z.object({ issue: z.object({ pull_request: z.object({}) }) }).safeParse(payload).success;
  return {
    type: "comment",
    thread: { ...issue, kind: isPull ? "pull" : "issue" },
    body: comment.body,
    url: comment.html_url,
  };
}

export function endedPullRequest(payload: unknown): Happening | undefined {
  if (actionOf(payload) !== "closed") return undefined;
  const side = z.object({ ref: z.string(), label: text });
  const shape = z.object({ number, merged: z.boolean().nullish(), html_url: webUrl, head: side, base: side });
  const { head, base, ...pull } = z.object({ pull_request: shape }).parse(payload).pull_request;
  // Once the branch is deleted, Gitea keeps its name only as the label.
  const branch = head.ref.startsWith("refs/pull/") ? head.label : head.ref;
  return {
    type: "pull_request_ended",
    number: pull.number,
    merged: pull.merged === true,
    head: branch,
    base: base.ref,
    url: pull.html_url,
  };
}

export function pushed(payload: unknown): Happening | undefined {
  const { ref, after } = z.object({ ref: z.string(), after: commitId }).parse(payload);
  const branch = branchOf(ref);
  return branch === undefined || isDeletion(after) ? undefined : { type: "push", branch, commit: after };
}

export function failedStatus(payload: unknown): Happening | undefined {
  const branches = z.array(z.object({ name: z.string(), commit: z.object({ sha: text }) })).default([]);
  const status = z
    .object({ state: z.string(), context: text, sha: commitId, target_url: webUrl, branches })
    .parse(payload);
  if (!["failure", "error"].includes(status.state)) return undefined;
  const branch = status.branches.find(({ commit }) => commit.sha === status.sha)?.name ?? null;
  return { type: "build_failed", name: status.context, commit: status.sha, branch, url: status.target_url };
}

export function failedWorkflowRun(payload: unknown): Happening | undefined {
  if (actionOf(payload) !== "completed") return undefined;
  const repository = z.object({ full_name: text }).nullish();
  const shape = z.object({
    conclusion: text,
    head_sha: commitId,
    head_branch: text,
    html_url: webUrl,
    head_repository: repository,
  });
  const parsed = z
    .object({ workflow_run: shape, workflow: z.object({ name: text }).nullish(), repository })
    .parse(payload);
  const run = parsed.workflow_run;
  if (!FAILED_RUNS.includes(run.conclusion)) return undefined;
  // Anyone can call a fork's branch "main".
  const isFork = run.head_repository && run.head_repository.full_name !== parsed.repository?.full_name;
  const branch = isFork ? null : run.head_branch || null;
  return { type: "build_failed", name: parsed.workflow?.name ?? "", commit: run.head_sha, branch, url: run.html_url };
}
