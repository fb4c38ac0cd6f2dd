import { served } from "../../row";

export const NO_EVIDENCE = "It is no evidence";
/** The evidence of one acceptance item, as the journal has it. */
export const recorded = (item, files, isWhole) =>
  served(async (n, { run }) => {
    const { events } = await run([], { acceptance: [item(n)], files: files(n) });
    const evidence = JSON.stringify(events.filter(({ type }) => type.startsWith("check.")));
    return { ok: isWhole(evidence, n), evidence: evidence.slice(0, 300) };
  });
export const isVerified = ({ verdict, receipt }) => ({ ok: verdict === "verified", why: receipt.notVerified });
