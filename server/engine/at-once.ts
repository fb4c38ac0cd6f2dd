import { BelayError } from "@/server/base/errors";

export type Gate = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Lets `most` pieces of work into this process at once. One more is refused, since a person is waiting for it. */
export function atMostAtOnce(most: number, what: string): Gate {
  let inside = 0;
  return async (work) => {
    if (inside >= most) {
      throw new BelayError(
        "conflict",
        `${most} ${what} are under way, the most at once. Try again when one has ended.`,
      );
    }
    inside += 1;
    try {
      return await work();
    } finally {
      inside -= 1;
    }
  };
}
