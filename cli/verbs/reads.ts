import { visible } from "@/server/base/visible";
import { receiptMarkdown } from "@/server/receipt/markdown";
import type { Receipt } from "@/server/receipt/receipt";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { journalReader, type Entry } from "../journal-reader";
import { print, printJson, type JsonOption } from "../output";
import { linesOf } from "../story";
import { noteUnusedKey } from "./key";

export function trace(runId: string, { json }: JsonOption): Promise<number> {
  return withConnection(async ({ api }) => {
    for await (const entry of journalReader(api, runId)()) {
      if (json) printJson(entry.event);
      else print(traceText(entry));
    }
    return EXIT.ok;
  });
}

function traceText({ event, before, after }: Entry): string {
  const lead = `${String(event.seq).padStart(4)}  ${new Date(event.at).toLocaleTimeString("sv")}  ${event.type.padEnd(23)}`;
  const lines = linesOf(event, before, after).map(({ text }) => text);
  return (lead + lines.join(`\n${" ".repeat(lead.length)}`)).trimEnd();
}

interface DiffOptions {
  attempt?: number;
  at?: number;
  since?: number;
}

export function diff(runId: string, { attempt, at, since }: DiffOptions): Promise<number> {
  return withConnection(async ({ api }) => {
    const patch = Buffer.from(
      (await api.runs.diff.query({ runId, attempt, at, since, encoding: "base64" })).patch,
      "base64",
    );
    // A pipe gets the exact bytes. A terminal would obey the control codes that an agent put in a file.
    process.stdout.write(process.stdout.isTTY ? visible(patch.toString()) : patch);
    return EXIT.ok;
  });
}

export function receipt(runId: string, { json, dsse }: JsonOption & { dsse?: boolean }): Promise<number> {
  return withConnection(async (connection) => {
    const { api } = connection;
    if (dsse) {
      noteUnusedKey(connection);
      printJson(await api.receipts.envelope.query({ runId }));
      return EXIT.ok;
    }
    const found = (await api.receipts.get.query({ runId })) as Receipt;
    if (json) printJson(found);
    else process.stdout.write(receiptMarkdown(found));
    return EXIT.ok;
  });
}
