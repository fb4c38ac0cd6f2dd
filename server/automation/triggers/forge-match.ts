import picomatch from "picomatch";
import { oneLine } from "@/server/base/visible";
import type { Connection } from "@/server/forge/connections";
import type { ForgeEvent } from "@/server/forge/events";
import type { ForgeCause } from "./definition";
import type { Facts, NewFiring } from "./firings";

/** Belay puts it in every comment and issue that it writes. */
const OWN_MARK = /<!--\s*belay\b/i;
const OWN_STATUS = /^belay\b/i;
const OWN_BRANCH = /^belay\//;

/** The firing that a forge's event makes for a trigger. Undefined when the trigger is not about it. */
export function firingFor(on: ForgeCause, connection: Connection, event: ForgeEvent): NewFiring | undefined {
  const { sender } = event;
  const isOwnUser = isAmong(sender, [connection.login]);
  const key = keyOf(event);
  const factsOf = (cause: string, url: string, rest: Partial<Facts> = {}): Facts => ({
    kind: "forge",
    cause: oneLine(cause, 200),
    forge: connection.name,
    sender: oneLine(sender, 100),
    ...(/^https?:\/\//i.test(url) && { url }),
    ...rest,
  });

  if (on.event === "labelled" && event.type === "issue_labelled") {
    const label = event.labels.find((each) => isAmong(each, on.among));
    if (label === undefined) return undefined;
    const { number, title, body, url } = event.issue;
    return {
      key,
      subject: issueSubject(number),
      facts: factsOf(`issue #${number} was labelled ${label}`, url, { issue: number }),
      event: { title, body, issue: number, label, url, sender },
      isEcho: isOwnUser && OWN_MARK.test(body),
    };
  }

  if (on.event === "comment" && event.type === "comment") {
    const command = commandOf(event.body, on.among);
    if (command === undefined) return undefined;
    const comment = event.body.trim().slice(command.length).trim();
    const { kind, number, title, body } = event.thread;
    const isPull = kind === "pull";
    const isOwn = OWN_MARK.test(event.body) || (isOwnUser && !isAmong(sender, on.from));
    return {
      key,
      subject: isPull ? `pull ${number}` : issueSubject(number),
      facts: factsOf(`a comment on #${number}`, event.url, isPull ? { pullRequest: number } : { issue: number }),
      event: { title, body, issue: number, command, comment, is_pull_request: isPull, url: event.url, sender },
      skipped: isOwn ? 'Belay or its forge user wrote it. If a person shares that user, list it in "from".' : undefined,
    };
  }

  if (on.event === "build_failed" && event.type === "build_failed") {
    const { name, branch, commit, url } = event;
    if (OWN_STATUS.test(name) || (branch !== null && !isWatched(on, branch))) return undefined;
    const title = `${name} failed at ${commit.slice(0, 12)}`;
    return {
      key,
      subject: branch === null ? `commit ${commit}` : `branch ${branch}`,
      facts: factsOf(`the build ${title}`, url),
      event: { title, body: `${title}. ${url}`.trim(), build: name, branch, commit, url, sender },
    };
  }
  return undefined;
}

export function keyOf({ deliveryId }: ForgeEvent): string {
  return `forge ${deliveryId}`;
}

export function issueSubject(number: number): string {
  return `issue ${number}`;
}

export function isWatched({ among }: ForgeCause, branch: string): boolean {
  const [left, wanted] = [among.filter((glob) => /^!./.test(glob)), among.filter((glob) => !glob.startsWith("!"))];
  const matches = picomatch(wanted.length > 0 ? wanted : ["**"], { ignore: left.map((glob) => glob.slice(1)) });
  return !OWN_BRANCH.test(branch) && matches(branch);
}

/** Forges take logins and labels in any letter case. */
export function isAmong(name: string, names: string[]): boolean {
  return names.some((each) => each.toLowerCase() === name.toLowerCase());
}

/** A quoted or mentioned command is not one, and neither is a longer word. */
function commandOf(comment: string, commands: string[]): string | undefined {
  const text = comment.trim();
  return commands.find(
    (each) => isAmong(text.slice(0, each.length), [each]) && /^(\s|$)/.test(text.slice(each.length, each.length + 1)),
  );
}
