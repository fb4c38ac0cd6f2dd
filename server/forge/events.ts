import type { Thread } from "./forge";

/** Every text in it was written by someone on the forge, and is untrusted. */
export type Happening =
  | {
      type: "issue_labelled";
      /** Those that were added. Gitea does not say which: `isExact` is false, and they are all that are left, even none. */
      labels: string[];
      isExact: boolean;
      issue: Subject;
    }
  /** A new comment in the conversation of an issue or a pull request. */
  | { type: "comment"; thread: Subject & Thread; body: string; url: string }
  /** A review, or a remark on a line. */
  | { type: "review_comment"; number: number; body: string; url: string }
  /** `name` is the workflow's, the pipeline's or the status's. A commit status names no branch on Gitea. */
  | { type: "build_failed"; name: string; commit: string; branch: string | null; url: string }
  | { type: "pull_request_ended"; number: number; merged: boolean; head: string; base: string; url: string }
  | { type: "push"; branch: string; commit: string };

export interface Subject {
  number: number;
  title: string;
  body: string;
  url: string;
}

export interface Source {
  /** The login of who caused it. */
  sender: string;
  /** As a connection names it: `owner/name`. */
  repository: string;
}

export type ForgeEvent = Happening &
  Source & {
    /** The same for a redelivery. It is the body's hash: Gitea gives a redelivery a new id, and no forge signs its id. */
    deliveryId: string;
  };

/** Header names are in lower case. */
export interface WebhookRequest {
  headers: Record<string, string | string[] | undefined>;
  body: Uint8Array;
}

/** How one kind of forge signs and words its webhooks. */
export interface WebhookDialect {
  isSigned(header: (name: string) => string, body: Uint8Array, secret: string): boolean;
  /** Undefined for an event that Belay has no use for. Throws a `ZodError` for a payload that lacks a field. */
  read(header: (name: string) => string, payload: unknown): (Happening & Source) | undefined;
}
