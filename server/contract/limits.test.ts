import fc from "fast-check";
import { expect, it } from "vitest";
import { describeClauses } from "./clauses";
import { describeBytes, MIB, readSize } from "./limits";
import { Refusal } from "./scalar";
import { contractOf } from "./testing/contracts";

it.each(["1536m", "1536MB", "1536 MiB", "1536Mi", "1.5G", "1,5 gb"])("reads %s as people mean it", (text) => {
  expect(readSize(text)).toBe(1536 * MIB);
});

it.each(["", "512", "GB", "-1GB", "0GB", "1KB", "1,000MB", "2 gigs", "1GB 2MB", "9999TB"])(
  "refuses the size %j",
  (text) => {
    expect(readSize(text)).toBeInstanceOf(Refusal);
  },
);

it("reads back every size that it describes, to within its rounding", () => {
  const readsBack = (bytes) => Math.abs(Number(readSize(describeBytes(bytes))) / bytes - 1) <= 0.05;
  fc.assert(fc.property(fc.integer({ min: MIB, max: 2 ** 49 }), readsBack), { seed: 1 });
});

it("shows a contract's limits as enforced clauses", () => {
  const contract = contractOf(
    "objective: x\nworkspace:\n  limits: { memory: 2g, disk: 500 MB, processes: 64 }\nbudget: { deleted_files: 0 }",
  );
  expect(describeClauses(contract).map(({ hold, text }) => `${hold} ${text}`)).toEqual(
    expect.arrayContaining(
      ["at most 2 GiB of memory", "at most 500 MiB of disk", "at most 64 processes", "0 deleted files"].map(
        (text) => `enforced ${text}`,
      ),
    ),
  );
});
