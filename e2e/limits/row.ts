// One row of docs/limits.md, and how it is tested.

/**
 * `figure` is `FILE#EXPRESSION`, over the constants of that file under server/. A plain number needs a probe, which
 * then holds the code to it. The `unit` is "bytes", "ms", or the plural of what is counted.
 */
export const row = (what, figure, unit, beyond, test) => ({ what, figure, unit, beyond, test });
export const refused = (what, figure, unit, test) => row(what, figure, unit, "Refused", test);

export const page = (name, title, rows) => rows.map((each) => ({ ...each, page: name, title }));

// A probe is called with the limit and then with one more, and says whether that much was taken whole. False, a
// refusal and a result with `ok: false` or `success: false` all mean that it was not.

export const quick = (probe) => ({ kind: "quick", probe });
/** Only in the full suite. */
export const slow = (probe) => ({ kind: "slow", probe });
/** Only in the full suite. The probe's second argument is a running server (world.ts). */
export const served = (probe) => ({ kind: "served", probe });
/** As `served`, with the engine in the probe's own process. */
export const inside = (probe) => ({ kind: "inside", probe });
/** Where the last unit is out of a probe's reach: it is called with this share less, and then more. */
export const within = (margin, test) => ({ ...test, margin });
/** A test elsewhere goes beyond the limit, or beyond a lower setting of it. */
export const seenBy = (file, title) => ({ kind: "elsewhere", file, title });

export const x = (length) => "x".repeat(length);
export const many = (count, make = (n) => `n${n}`) => Array.from({ length: count }, (_, n) => make(n));
export const keyed = (count, make) => Object.fromEntries(many(count, make));
export const nested = (levels) => (levels > 1 ? { a: nested(levels - 1) } : { a: 1 });
export const padded = (start, length, end = "") => start + x(length - start.length - end.length) + end;
export const printing = (bytes) => `head -c ${bytes} /dev/zero | tr '\\0' x`;
export const condition = (length, other = "''") => padded("'", length, `' == ${other}`);

/** For a limit on how many things may exist: adds them until there are `total`. */
export function counting(add, existing = async () => 0) {
  let count;
  return async (total, world) => {
    for (count ??= await existing(world); count < total; count++) await add(count, world);
  };
}
