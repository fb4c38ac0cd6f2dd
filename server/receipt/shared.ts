import type { Receipt } from "./receipt";

/** The page of a read-only link. The token follows as the fragment, which reaches no server's log. */
export const SHARED_PAGE = "/shared";
/** Answers a `SharedReceipt` to a link's token, sent as a bearer token. */
export const SHARED_RECEIPT_PATH = "/api/shared-receipt";

export interface SharedReceipt {
  receipt: Receipt;
  expiresAt: string | null;
}
