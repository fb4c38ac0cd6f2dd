import type { SeenRequest } from "./wire-script";

/** The share of a request's bytes that it begins with in common with the one before. */
export function sharedPrefix(before: SeenRequest, request: SeenRequest): number {
  const [earlier, later] = [Buffer.from(before.text), Buffer.from(request.text)];
  let same = 0;
  while (same < later.length && later[same] === earlier[same]) same += 1;
  return same / later.length;
}
