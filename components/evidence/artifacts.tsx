import { useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Download } from "lucide-react";
import Image from "next/image";
import { useState, type ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { FirstFew } from "@/components/ui/first-few";
import { Notice } from "@/components/ui/notice";
import { bytesOf, saveFile } from "@/components/ui/save-file";
import { Spinner } from "@/components/ui/spinner";
import { Code, Hash } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { formatBytes } from "@/server/receipt/figures";
import type { Artifact } from "@/server/run/evidence";
import { picturesAmong, pngSize } from "./pictures";

export function Artifacts({ runId, artifacts }: { runId: string; artifacts: Artifact[] }): ReactNode {
  const pictures = picturesAmong(artifacts);
  const pairs = pictures.flatMap((_, index) => (index % 2 === 0 ? [pictures.slice(index, index + 2)] : []));
  return (
    <>
      {pairs.map((pair, row) => (
        <div key={row} className="flex flex-wrap items-start gap-3 p-3">
          {pair.map((artifact, index) => (
            <Picture key={index} runId={runId} artifact={artifact} />
          ))}
        </div>
      ))}
      <FirstFew items={artifacts} noun="artifact">
        {(artifact, index) => <ArtifactRow key={index} runId={runId} artifact={artifact} />}
      </FirstFew>
    </>
  );
}

interface Props {
  runId: string;
  artifact: Artifact;
}

function ArtifactRow({ runId, artifact: { name, digest, bytes } }: Props): ReactNode {
  const client = useTRPCClient();
  const download = useMutation({
    async mutationFn() {
      const { base64 } = await client.artifacts.get.query({ runId, digest });
      saveFile(oneLine(name.slice(name.lastIndexOf("/") + 1)), bytesOf(base64));
    },
  });
  return (
    <div>
      <button
        type="button"
        disabled={download.isPending}
        onClick={() => download.mutate()}
        className="flex min-h-9 w-full items-center gap-2 px-3 py-2 text-left text-xs -outline-offset-2 hover:bg-wash/60"
      >
        <span className="text-accent *:size-3.5">{download.isPending ? <Spinner /> : <Download />}</span>
        <span className="flex min-w-0 grow flex-wrap items-baseline justify-between gap-x-3">
          <span>
            <span className="sr-only">Download </span>
            <Code text={name} className="text-accent" />
          </span>{" "}
          <span className="text-muted tabular-nums">
            {formatBytes(bytes)} · sha256 <Hash value={digest} />
          </span>
        </span>
      </button>
      {download.error && (
        <div className="px-3 pb-2">
          <Notice tone="bad">{explain(download.error)}</Notice>
        </div>
      )}
    </div>
  );
}

/** Pictures share a row in proportion to their widths, so a desktop and a phone appear at one scale. */
function Picture({ runId, artifact: { name, digest } }: Props): ReactNode {
  const [whole, setWhole] = useState(false);
  const { data, error } = useQuery(useTRPC().artifacts.get.queryOptions({ runId, digest }, { staleTime: Infinity }));
  const size = data && pngSize(data.base64);
  if (error || (data && !size)) {
    return (
      <p className="w-full text-sm text-muted">
        <Code text={name} /> is not shown. {error ? explain(error) : "It is not a PNG that fits a page."}
      </p>
    );
  }
  if (!size) {
    return <output aria-label="Loading a picture" className="h-48 grow rounded-md bg-wash motion-safe:animate-pulse" />;
  }
  const { width, height } = size;
  return (
    <figure className="min-w-0" style={{ flex: `${width} 1 ${whole ? "100%" : "0px"}` }}>
      <button
        type="button"
        aria-expanded={whole}
        onClick={() => setWhole(!whole)}
        className={clsx(
          "block max-w-full overflow-clip rounded-md border",
          whole ? "cursor-zoom-out!" : "max-h-96 cursor-zoom-in!",
        )}
      >
        <Image src={`data:image/png;base64,${data.base64}`} alt={oneLine(name)} width={width} height={height} />
      </button>
      <figcaption className="mt-1 text-xs text-muted">{oneLine(name)}</figcaption>
    </figure>
  );
}
