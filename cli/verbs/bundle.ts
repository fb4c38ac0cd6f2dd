import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { BelayError, codeOf } from "@/server/base/errors";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, tell } from "../output";

export function bundle(runId: string, { output = `${runId}.belay` }: { output?: string }): Promise<number> {
  return withConnection(async ({ api }) => {
    // Before the file is opened, so that a mistyped run overwrites nothing.
    let piece = await api.receipts.bundle.query({ runId });
    async function* pieces(): AsyncGenerator<Buffer> {
      yield Buffer.from(piece.base64, "base64");
      while (piece.nextCursor !== null) {
        piece = await api.receipts.bundle.query({ runId, cursor: piece.nextCursor });
        yield Buffer.from(piece.base64, "base64");
      }
    }

    if (output === "-") {
      await pipeline(pieces, process.stdout, { end: false });
    } else {
      await pipeline(pieces, createWriteStream(output, { mode: 0o600 })).catch((error: unknown) => {
        if (!codeOf(error)) throw error;
        throw new BelayError("bad_input", `Cannot write ${output} (${codeOf(error)}). Give another --output.`);
      });
      print(output);
    }
    tell("The bundle holds the source, the journal and any hidden files. Share it only with those who may see them.");
    return EXIT.ok;
  });
}
