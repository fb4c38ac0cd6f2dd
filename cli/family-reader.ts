import { tagOf } from "./child-story";
import type { Api } from "./connect";
import { journalReader, type Entry } from "./journal-reader";

export interface FamilyEntry extends Entry {
  /** Which descendant the event is of, such as "[2][1]". Empty for the run's own. */
  tag: string;
  /** It was there before the reader began. */
  isOld: boolean;
}

type Reader = (isOld?: boolean) => AsyncGenerator<FamilyEntry>;

/** As `journalReader`, for the events of a run and of its descendants. Those up to `afterSeq` are old. */
export function familyReader(api: Api, runId: string, afterSeq: number, stop: AbortSignal): Reader {
  const unread = journalReader(api, runId, stop);
  const children = new Map<string, { tag: string; read: Reader; isOld: boolean }>();

  async function* ofChild(childId: string): AsyncGenerator<FamilyEntry> {
    const child = children.get(childId);
    if (!child) return;
    for await (const entry of child.read(child.isOld)) yield { ...entry, tag: child.tag + entry.tag };
    child.isOld = false;
  }

  return async function* read(isAllOld = false) {
    for await (const entry of unread()) {
      const { event, after } = entry;
      const isOld = isAllOld || event.seq <= afterSeq;
      if (event.type === "child.started") {
        const { childId } = event;
        children.set(childId, { tag: tagOf(after, childId), read: familyReader(api, childId, 0, stop), isOld });
      }
      if (event.type === "child.reported") {
        if (!isOld) yield* ofChild(event.childId);
        children.delete(event.childId);
      }
      yield { ...entry, tag: "", isOld };
    }
    for (const childId of children.keys()) yield* ofChild(childId);
  };
}
