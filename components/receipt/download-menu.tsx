import { useMutation } from "@tanstack/react-query";
import { Braces, Download, FileDiff, FileText, Printer } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Menu, MenuItem } from "@/components/ui/menu";
import { Notice } from "@/components/ui/notice";
import { bytesOf, saveFile } from "@/components/ui/save-file";
import { receiptMarkdown } from "@/server/receipt/markdown";
import type { Receipt } from "@/server/receipt/receipt";

export function DownloadMenu({ receipt }: { receipt: Receipt }): ReactNode {
  const { runId } = receipt;
  const router = useRouter();
  const client = useTRPCClient();
  const patch = useMutation({
    mutationFn: () => client.runs.diff.query({ runId, encoding: "base64" }),
    onSuccess: (diff) => saveFile(`${runId}.patch`, bytesOf(diff.patch)),
  });
  const trigger = (
    <Button icon={<Download />} busy={patch.isPending}>
      <span className="max-md:sr-only">Download</span>
    </Button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        <MenuItem onSelect={() => saveFile(`${runId}.md`, receiptMarkdown(receipt))}>
          <FileText className="text-muted" /> Markdown
        </MenuItem>
        <MenuItem onSelect={() => saveFile(`${runId}.json`, `${JSON.stringify(receipt, null, 2)}\n`)}>
          <Braces className="text-muted" /> JSON
        </MenuItem>
        <MenuItem onSelect={() => patch.mutate()}>
          <FileDiff className="text-muted" /> Patch
        </MenuItem>
        <MenuItem onSelect={() => router.push(`/runs/${runId}/receipt/print`)}>
          <Printer className="text-muted" /> Print or PDF
        </MenuItem>
      </Menu>
      {patch.error && <Notice tone="bad">{explain(patch.error)}</Notice>}
    </>
  );
}
