import type { RunState } from "@/server/run/state";

/** The blobs of the bundle of a finished run and its descendants, in their order there. */
export function bundledBlobs(family: RunState[]): string[] {
  return [...new Set(family.flatMap(blobsOf))];
}

function blobsOf({ base, checkpoints, hidden, verifications, images, context, stage }: RunState): string[] {
  const artifacts = verifications.flatMap(({ checks }) => checks).flatMap((check) => check.artifacts ?? []);
  return [
    ...new Set([
      ...base.packs,
      ...(base.added ?? []),
      ...(stage?.artifacts ?? []).map(({ blob }) => blob),
      ...checkpoints.flatMap(({ packs }) => packs),
      ...hidden.map(({ blob }) => blob),
      ...artifacts.map(({ digest }) => digest),
      ...images,
      ...context.outputs.map(({ blob }) => blob),
    ]),
  ];
}
