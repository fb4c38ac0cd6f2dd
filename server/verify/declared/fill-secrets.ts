import { SECRET } from "@/server/contract/kinds/read-back";
import type { Vault } from "@/server/secrets/vault";
import { Concluded } from "./findings";

/** Fills in the secrets that may go to `destination`. Without one of them, the check is no evidence. */
export async function fillSecrets(
  template: string,
  {
    vault,
    destination,
    encode = String,
  }: { vault: Vault; destination: URL | null; encode?: (value: string) => string },
): Promise<string> {
  const values = new Map<string, string>();
  for (const [, name = ""] of template.matchAll(SECRET)) {
    const revealed = await vault.reveal(name, destination);
    if (!revealed.ok) throw new Concluded("no_evidence", revealed.problem);
    values.set(name, encode(revealed.value));
  }
  return template.replace(SECRET, (_, name: string) => values.get(name) ?? "");
}
