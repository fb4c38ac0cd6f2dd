import type { IncomingMessage, ServerResponse } from "node:http";
import { BelayError } from "@/server/base/errors";
import { storeUpload } from "@/server/engine/uploaded";
import { MAX_UPLOAD_BYTES } from "@/server/workspace/limits";
import { tooLargeToUpload } from "@/server/workspace/upload/receive";
import type { Asking } from "../admitted";
import { sendJson } from "./respond";

/** Takes a git bundle as the body, which is too large and too binary for tRPC. */
export async function serveUpload(
  { settings, journal, caller }: Asking,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (Number(request.headers["content-length"]) > MAX_UPLOAD_BYTES) throw tooLargeToUpload();
  // The connection outlives a refusal, so that the sender hears its cause.
  const body = request.iterator({ destroyOnReturn: false });
  try {
    sendJson(response, 201, { upload: await storeUpload(settings, journal, caller.organisationId, body) });
  } catch (error) {
    if (request.errored) throw new BelayError("bad_input", "The upload was broken off.", { cause: error });
    throw error;
  }
}
