import { randomBytes } from "node:crypto";
import { hostRepository } from "./hosted-repository";

const ROLES = { maintainer: "admin", "belay-bot": "admin", reviewer: "write", visitor: "read" };

/** What a forge knows of one repository, in no forge's words. `tell` hears of each event. */
export function forgeState({ sharedNumbers, tell }) {
  const hosted = hostRepository();
  let lastId = 0;
  const stamp = () => ({ id: ++lastId, at: new Date().toISOString() });
  const users = Object.entries(ROLES).map(([login, role]) => ({
    ...stamp(),
    login,
    role,
    token: randomBytes(20).toString("hex"),
  }));
  const nextNumber = (list) => (sharedNumbers ? state.issues.length + state.pulls.length : list.length) + 1;

  const state = {
    hosted,
    users,
    stamp,
    branches: new Map(),
    issues: [],
    pulls: [],
    statuses: [],
    hooks: [],
    /** `{ branch, upToDate, approvals }` */
    protection: undefined,
    user: (login) => users.find((user) => user.login === login),
    thread: ({ kind, number }) => state[`${kind}s`].find((each) => each.number === Number(number)),

    /** As a forge does after a push, it follows each pull request's branch and notices one that the target now holds. */
    noticePushes(by) {
      const before = state.branches;
      state.branches = hosted.readBranches();
      const moved = [...state.branches].filter(([branch, commit]) => before.get(branch) !== commit);
      for (const pull of state.pulls.filter((each) => each.state === "open")) {
        pull.headCommit = state.branches.get(pull.head) ?? pull.headCommit;
        const isHeld =
          moved.some(([branch]) => branch === pull.base) &&
          hosted.countAhead(pull.headCommit, state.branches.get(pull.base)) === 0;
        if (isHeld) state.end(pull, by, pull.headCommit);
      }
      for (const [branch, commit] of moved)
        tell("push", { by, branch, commit, before: before.get(branch) ?? "0".repeat(40) });
    },

    openIssue(by, { title, body = "", labels = [] }) {
      const issue = {
        ...stamp(),
        kind: "issue",
        number: nextNumber(state.issues),
        author: by,
        title,
        body,
        labels: [],
        state: "open",
        comments: [],
      };
      state.issues.push(issue);
      for (const label of labels) state.label(by, issue, label);
      return issue;
    },

    label(by, issue, label) {
      issue.labels.push(label);
      tell("label", { by, issue, label });
    },

    openPull(by, { head, base, title, body = "" }) {
      const facts = {
        number: nextNumber(state.pulls),
        author: by,
        title,
        body,
        head,
        base,
        headCommit: state.branches.get(head),
      };
      const pull = { ...stamp(), kind: "pull", ...facts, state: "open", labels: [], comments: [], reviews: [] };
      state.pulls.push(pull);
      return pull;
    },

    comment(by, thread, body, place = {}) {
      const comment = { ...stamp(), author: by, body, ...place };
      thread.comments.push(comment);
      tell("comment", { by, thread, comment });
      return comment;
    },

    review(by, pull, { body = "", approves = false }) {
      const review = { ...stamp(), author: by, body, approves };
      pull.reviews.push(review);
      tell("review", { by, pull, review });
    },

    setStatus(by, commit, fields) {
      const status = { ...stamp(), commit, ...fields };
      state.statuses.push(status);
      tell("status", { by, status });
      return status;
    },

    isBehind: (pull) => hosted.countAhead(state.branches.get(pull.base), pull.headCommit),
    protectionOf: (branch) => (state.protection?.branch === branch ? state.protection : undefined),
    lacksApproval: (pull) =>
      pull.reviews.filter(({ approves }) => approves).length < (state.protectionOf(pull.base)?.approvals ?? 0),

    /** False for a conflict. */
    merge(by, pull, { fastForward = false } = {}) {
      const target = state.branches.get(pull.base);
      const commit = fastForward ? pull.headCommit : hosted.mergeCommit(target, pull.headCommit, `Merge ${pull.head}`);
      if (!commit) return false;
      hosted.setBranch(pull.base, commit);
      state.end(pull, by, commit);
      state.noticePushes(by);
      return true;
    },

    end(pull, by, mergeCommit?) {
      Object.assign(pull, { state: mergeCommit ? "merged" : "closed", mergeCommit, endedBy: by, endedAt: stamp().at });
      tell("end", { by, pull });
    },
  };
  return state;
}
