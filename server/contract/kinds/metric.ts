import { z } from "zod";
import { conflict, optional, QUANTITY, text } from "../fields";
import { quote } from "../findings";
import { readNumber } from "../quantities";
import { Refusal, scalar } from "../scalar";

const marginSchema = z.object({ amount: z.number(), percent: z.boolean() });
export type Margin = z.infer<typeof marginSchema>;

function readMargin(value: string): Margin | Refusal {
  const amount = readNumber(value.replace(/%$/, "").trimEnd());
  if (amount instanceof Refusal) return new Refusal(`${quote(value)} is not a margin. Write it like 0, 200 or 5%.`);
  return { amount, percent: value.endsWith("%") };
}

const number = scalar(readNumber, QUANTITY);
const margin = scalar(readMargin, QUANTITY);

export const writtenMetric = z
  .strictObject({
    run: text.describe("A command whose last line of standard output starts with the number."),
    min: optional(number, "The least it may be."),
    max: optional(number, "The most it may be."),
    max_increase: optional(
      margin,
      "How far it may rise from the base, such as `0`, `200` or `5%`. Below 0, it must fall.",
    ),
    max_decrease: optional(margin, "How far it may fall from the base. Below 0, it must rise."),
  })
  .superRefine(({ min, max, max_increase: up, max_decrease: down }, context) => {
    if ([min, max, up, down].every((limit) => limit === undefined)) {
      conflict(context, undefined, "it has no limit, so it cannot fail. Add min, max, max_increase or max_decrease.");
    }
    if ((min ?? -Infinity) > (max ?? Infinity)) {
      conflict(context, "min", '"min" is above "max", so no number can pass. Swap them.');
    }
  });

export const metricCheckSchema = z.object({
  kind: z.literal("metric"),
  run: z.string(),
  min: z.number().optional(),
  max: z.number().optional(),
  maxIncrease: marginSchema.optional(),
  maxDecrease: marginSchema.optional(),
});
export type MetricCheck = z.infer<typeof metricCheckSchema>;

export function normaliseMetric({ run, min, max, ...margins }: z.output<typeof writtenMetric>): MetricCheck {
  return { kind: "metric", run, min, max, maxIncrease: margins.max_increase, maxDecrease: margins.max_decrease };
}

export function describeMetric({ run, min, max, maxIncrease, maxDecrease }: MetricCheck): string {
  const terms = [
    min !== undefined && `at least ${min}`,
    max !== undefined && `at most ${max}`,
    maxIncrease && describeMargin(maxIncrease, "above", "below"),
    maxDecrease && describeMargin(maxDecrease, "below", "above"),
  ];
  return `metric ${run} prints a number that is ${terms.filter(Boolean).join(" and ")}`;
}

function describeMargin({ amount, percent }: Margin, side: string, otherSide: string): string {
  const size = `${Math.abs(amount)}${percent ? "%" : ""}`;
  if (amount === 0) return `not ${side} the base's`;
  return amount > 0 ? `at most ${size} ${side} the base's` : `at least ${size} ${otherSide} the base's`;
}
