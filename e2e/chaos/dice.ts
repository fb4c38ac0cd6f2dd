import { createHash } from "node:crypto";

/** Each `name` has a stream of its own, so what one worker draws does not depend on how fast the others are. */
export function diceOf(seed, name) {
  let throws = 0;
  const below = (sides) => createHash("sha256").update(`${seed} ${name} ${throws++}`).digest().readUInt32BE() % sides;
  return {
    below,
    pick: (items) => items[below(items.length)],
    shuffled: (items) =>
      items
        .map((item) => [below(2 ** 32), item])
        .toSorted(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
}
