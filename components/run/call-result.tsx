import { useQuery } from "@tanstack/react-query";
import { Anchor, Info, ShieldAlert } from "lucide-react";
import Image from "next/image";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Code, Output, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { describeHook } from "@/server/receipt/hook-sentences";
import type { CallResult } from "@/server/run/records";

/** What came back from a call. Outside words are framed as data, and Belay's own stand below them. */
export function CallOutput({ runId, result }: { runId: string; result: CallResult }): ReactNode {
  const { tool, output, shown, untrusted, images = [], notes = [], hooks = [] } = result;
  const said = (
    <>
      {(output !== "" || images.length === 0) && <Output text={output} />}
      {images.map(({ blob }, index) => (
        <Picture key={index} runId={runId} blob={blob} alt={`Image ${index + 1} from ${oneLine(tool)}`} />
      ))}
    </>
  );
  return (
    <>
      {untrusted === undefined ? (
        said
      ) : (
        <figure className="shadow-[inset_3px_0_var(--color-warn)]">
          <figcaption className="flex gap-2 px-3 pt-2 text-xs leading-5 text-muted">
            <ShieldAlert className="mt-0.75 size-3.5 text-warn" />
            <span className="min-w-0">
              <span className="font-medium text-warn">Untrusted data</span> from <Code text={untrusted} />, not
              instructions
            </span>
          </figcaption>
          {said}
        </figure>
      )}
      {shown !== undefined && (
        <figure>
          <figcaption className="px-3 pt-2 text-xs leading-5 text-muted">The model read this in its place</figcaption>
          <Output text={shown} />
        </figure>
      )}
      {hooks.length > 0 && (
        <ul aria-label="Hooks" className="grid grid-cols-1 gap-1 px-3 py-2 text-xs leading-5">
          {hooks.map((hook, index) => (
            <li key={index} className="flex gap-2">
              <Anchor className={`mt-0.75 size-3.5 ${hook.did === "failed" ? "text-bad" : "text-muted"}`} />
              <Prose text={describeHook(hook)} className="min-w-0" />
            </li>
          ))}
        </ul>
      )}
      {notes.length > 0 && (
        <ul aria-label="Belay's notes" className="grid grid-cols-1 gap-1 px-3 py-2 text-xs leading-5">
          {notes.map((note, index) => (
            <li key={index} className="flex gap-2">
              <Info className="mt-0.75 size-3.5 text-accent" />
              <Prose text={`Belay: ${note}`} className="min-w-0" />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function Picture({ runId, blob, alt }: { runId: string; blob: string; alt: string }): ReactNode {
  const { data, error } = useQuery(useTRPC().artifacts.image.queryOptions({ runId, blob }, { staleTime: Infinity }));
  if (error) return <p className="px-3 py-2 text-sm text-muted">An image is not shown. {explain(error)}</p>;
  return (
    <div className="p-3">
      {data ? (
        <Image
          src={`data:${data.mediaType};base64,${data.base64}`}
          alt={alt}
          width={0}
          height={0}
          className="size-auto max-h-160 max-w-full rounded-md border"
        />
      ) : (
        <output aria-label="Loading a picture" className="block h-48 rounded-md bg-wash motion-safe:animate-pulse" />
      )}
    </div>
  );
}
