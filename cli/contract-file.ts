import { stat } from "node:fs/promises";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { visible } from "@/server/base/visible";
import { about, decodeContract, MAX_CONTRACT_BYTES, type FileKind } from "@/server/contract/decode";
import { formatProblem } from "@/server/contract/parse";
import { reportOn, type ContractReport } from "@/server/contract/report";
import { readStart } from "./file-start";
import { tell } from "./output";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file. Check the path",
  EISDIR: "it is a folder. Name a file in it",
  EACCES: "you may not read it. Check its permissions",
};

/** Reads and checks a contract, and prints its problems and warnings on stderr. */
export async function loadContract(
  file: string,
  examine: (text: string) => ContractReport | Promise<ContractReport> = reportOn,
): Promise<{ text: string; report: ContractReport }> {
  const text = await readText(file);
  const report = await examine(text);
  for (const problem of report.problems) tell(visible(formatProblem(file, problem)));
  for (const warning of report.warnings)
    tell(visible(formatProblem(file, { ...warning, message: `warning: ${warning.message}` })));
  return { text, report };
}

/** For a file in a checkout that a branch may have deleted, garbled or linked to a device. */
export async function contractTextIfReadable(file: string): Promise<string | undefined> {
  const stats = await stat(file).catch(() => undefined);
  return stats?.isFile() || file.startsWith("/dev/") ? readText(file).catch(() => undefined) : undefined;
}

export async function readText(file: string, kind: FileKind = "contract"): Promise<string> {
  try {
    return decodeContract(await readStart(file, MAX_CONTRACT_BYTES));
  } catch (error) {
    throw unreadable(file, error, kind);
  }
}

export function unreadable(file: string, error: unknown, kind: FileKind = "contract"): BelayError {
  const cause = CAUSES[codeOf(error) ?? ""];
  return new BelayError("bad_input", `Cannot read ${file}: ${cause ? `${cause}.` : about(kind, messageOf(error))}`);
}
