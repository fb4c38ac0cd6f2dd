import { useMutation } from "@tanstack/react-query";
import { FileLock, KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { saveFile } from "@/components/ui/save-file";
import { Command } from "@/components/ui/text";
import type { Receipt } from "@/server/receipt/receipt";

export function SignatureSection({ receipt: { runId, journalHead, supersedes } }: { receipt: Receipt }): ReactNode {
  const client = useTRPCClient();
  // A browser renames a second download of one name, and the command would then check the first.
  const stem = supersedes ? `${runId}-${journalHead.seq}` : runId;
  const names = { envelope: `${stem}.dsse.json`, key: `${stem}.pem` };
  const download = useMutation({
    async mutationFn(what: keyof typeof names) {
      const envelope = await client.receipts.envelope.query({ runId });
      if (what === "envelope") return saveFile(names.envelope, `${JSON.stringify(envelope)}\n`);
      // The key may have been rotated since it signed.
      const { items } = await client.keys.list.query();
      const key = items.find(({ id }) => id === envelope.signatures[0]?.keyid);
      if (!key) throw new Error("This server does not know the key that signed the receipt. Ask its operator for it.");
      saveFile(names.key, key.pem);
    },
  });
  const busy = download.isPending && download.variables;
  return (
    <Section title="Signature" note="Anyone can check it offline, with a key that they trust.">
      <div className="panel divide-y">
        <div className="flex flex-wrap gap-2 p-3">
          <Button icon={<FileLock />} busy={busy === "envelope"} onClick={() => download.mutate("envelope")}>
            Signed envelope
          </Button>
          <Button icon={<KeyRound />} busy={busy === "key"} onClick={() => download.mutate("key")}>
            Public key
          </Button>
          {download.error && (
            <div className="w-full">
              <Notice tone="bad">{explain(download.error)}</Notice>
            </div>
          )}
        </div>
        <Command text={`belay verify ${names.envelope} --key ${names.key}`} />
      </div>
    </Section>
  );
}
