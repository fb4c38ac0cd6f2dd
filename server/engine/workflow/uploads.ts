import type { Upload } from "@/server/run/upload";

/** Two stages may give one name to different files, so in an upload each name begins with its stage's. */
export function ofStage(stage: string, name: string): string {
  return `${stage}/${name}`;
}

/** One stage's part of a workflow's upload, under the names that its contract uses. */
export function uploadOfStage(upload: Upload | undefined, stage: string): Upload | undefined {
  const prefix = ofStage(stage, "");
  const own = (name: string): string[] => (name.startsWith(prefix) ? [name.slice(prefix.length)] : []);
  return (
    upload && {
      hidden: upload.hidden.flatMap((each) => own(each.check).map((check) => ({ ...each, check }))),
      replays: upload.replays.flatMap((each) => own(each.id).map((id) => ({ ...each, id }))),
    }
  );
}
