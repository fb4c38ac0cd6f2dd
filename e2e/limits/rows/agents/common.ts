import { served } from "../../row";

export const allOk = (turns) =>
  served(async (n, { run }) => {
    const { calls, last } = await run(turns(n));
    return { ok: calls.length === n && calls.every(({ status }) => status === "ok"), last };
  });
