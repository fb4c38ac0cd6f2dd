import type { EffectListItem } from "@/server/api/effect-views";
import { oneLine, visible } from "@/server/base/visible";

/** What a person needs to settle an effect from a terminal. */
export function unknownEffectText({ id, tool, args, sentAt, detail }: EffectListItem, publicUrl?: string): string {
  return [
    `\nBelay cannot tell whether ${oneLine(tool)} took place. ${oneLine(detail ?? "")}`,
    `It was sent at ${sentAt} with the Idempotency-Key ${id}:\n`,
    visible(JSON.stringify(args, null, 2)),
    "\nLook it up in the service, then say what you found:\n",
    `  belay settle ${id} --happened --reason TEXT`,
    `  belay settle ${id} --not-happened --reason TEXT\n`,
    ...(publicUrl ? [`Or answer at ${publicUrl}/effects/${id}\n`] : []),
  ].join("\n");
}
