import type { Args } from "@/server/contract/tools";

/** What is wrong with the arguments by a tool's JSON Schema, a short phrase each. */
export async function faultsIn(_args: Args, _schema: Args): Promise<string[]> {
  throw new Error("UNBUILT");
}
