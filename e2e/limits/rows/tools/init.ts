import { once } from "node:events";
import { request } from "node:http";
import { text as readAll } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { uploadInputs } from "../../commits";
import { inside, many, page, refused, row, served, slow, x } from "../../row";

/** Begins an upload that says how long it is. */
function beginUpload({ url, headers }, length, start) {
  const sent = request(`${url}/api/uploads`, {
    method: "POST",
    agent: false,
    headers: { ...headers, "content-length": length },
  }).on("error", () => {});
  sent.write(start);
  return {
    sent,
    answer: once(sent, "response").then(
      ([response]) => readAll(response),
      () => "",
    ),
  };
}

export const INIT_ROWS = page("init", "Uploads", [
  refused(
    "An upload",
    "workspace/limits#MAX_UPLOAD_BYTES",
    "bytes",
    served(async (n, world) => {
      const { sent, answer } = beginUpload(world, n, `no bundle\n${x(2 ** 21)}`);
      return !(await answer.finally(() => sent.destroy())).includes("over the limit");
    }),
  ),
  refused(
    "Hidden and replay files of an upload",
    "workspace/upload/receive#MAX_INPUT_FILES",
    "",
    slow((n) => uploadInputs(n, 1)),
  ),
  refused(
    "Their size",
    "workspace/upload/receive#MAX_INPUT_BYTES",
    "bytes",
    slow((n) => uploadInputs(1, n)),
  ),
  refused(
    "Uploads at once",
    "engine/uploaded#MAX_AT_ONCE",
    "",
    served(async (n, world) => {
      const uploads = many(n, () => beginUpload(world, 100, "#"));
      // Those that are let in wait for the rest of their bytes.
      const answer = await Promise.race([...uploads.map((each) => each.answer), sleep(1500, "")]);
      await Promise.all(uploads.map((each) => (each.sent.end(x(99)), each.answer)));
      return !answer.includes("under way");
    }),
  ),
  row(
    "Time to start a run from an upload",
    "run/upload#UPLOAD_HOURS",
    "hours",
    "It must be sent again",
    inside(async (n, { journal: { database }, pool, get }) => {
      const { findUpload, saveUpload } = await import("@/server/journal/uploads");
      const [{ id: organisation }] = (await get("organisations.list")).items;
      const id = await saveUpload(database, organisation, { hidden: [], replays: [] });
      await pool.query("UPDATE uploads SET expires_at = expires_at - $1::interval WHERE id = $2", [
        `${n} hours -1 minute`,
        id,
      ]);
      return findUpload(database, organisation, id);
    }),
  ),
]);
