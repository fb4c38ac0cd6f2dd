import type { RunState } from "@/server/run/state";

/** The blobs of a finished run's bundle, in their order there. */
export function bundledBlobs({ base, checkpoints, hidden, verifications, images, context }: RunState): string[] {
  const artifacts = verifications.flatMap(({ checks }) => checks).flatMap((check) => check.artifacts ?? []);
  return [
    ...new Set([
      ...base.packs,
      ...checkpoints.flatMap(({ packs }) => packs),
      ...hidden.map(({ blob }) => blob),
      ...artifacts.map(({ digest }) => digest),
      ...images,
      ...context.outputs.map(({ blob }) => blob),
    ]),
  ];
}
