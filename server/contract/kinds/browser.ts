import { z } from "zod";
import { conflict, list, optional, text } from "../fields";
import { MAX_COUNT, readWholeNumber } from "../quantities";
import { Refusal, scalar } from "../scalar";
import { readWebAddress } from "./http";
import { appFields, isLoopback } from "./read-back";

function readPageAddress(value: string): string | Refusal {
  const url = readWebAddress(value);
  if (url instanceof Refusal || (isLoopback(url) && /^http:/i.test(url))) return url;
  return new Refusal("the browser reaches only the sandbox. Write it like http://localhost:3000/.");
}

const step = z
  .strictObject({
    click: optional(text, "The selector of an element to click."),
    fill: optional(text, "The selector of a field to type into."),
    value: optional(text, "What to type. Default: nothing, which empties the field."),
  })
  .superRefine(({ click, fill, value }, context) => {
    if (Boolean(click) === Boolean(fill) || (click && value)) {
      conflict(context, undefined, 'a step is either "click", or "fill" with "value". Start each step with "- ".');
    }
  });

const expectation = z
  .strictObject({
    selector: optional(text, "A CSS selector. Only visible elements count. Default: `body`."),
    text: optional(text, "Text that the element must show."),
    count: optional(
      scalar((value) => readWholeNumber(value, MAX_COUNT), { type: "integer", minimum: 0 }),
      "Exactly how many such elements there are; 0 for none. Default: at least one.",
    ),
  })
  .superRefine(({ selector, text: shown }, context) => {
    if (!selector && !shown) conflict(context, undefined, 'it looks for nothing. Add "selector" or "text".');
  });

export const writtenBrowser = z.strictObject({
  url: scalar(readPageAddress).describe("The page, at `http://localhost:PORT`."),
  ...appFields,
  steps: optional(list(step), "What to do on the page first, in order."),
  expect: optional(list(z.union([text, expectation])), "What the page must then show. Plain text stands for `text`."),
});

export const browserCheckSchema = z.object({
  kind: z.literal("browser"),
  url: z.string(),
  start: z.string().optional(),
  ready: z.string().optional(),
  steps: z.array(z.object({ action: z.enum(["click", "fill"]), selector: z.string(), value: z.string() })),
  expect: z.array(z.object({ selector: z.string(), text: z.string().optional(), count: z.number().optional() })),
});
export type BrowserCheck = z.infer<typeof browserCheckSchema>;

export function normaliseBrowser({ steps = [], expect = [], ...app }: z.output<typeof writtenBrowser>): BrowserCheck {
  return {
    kind: "browser",
    ...app,
    steps: steps.map(({ click, fill = "", value = "" }) => ({
      action: click ? "click" : "fill",
      selector: click ?? fill,
      value,
    })),
    expect: expect.map((item) =>
      typeof item === "string" ? { selector: "body", text: item } : { ...item, selector: item.selector ?? "body" },
    ),
  };
}

export function describeStep({ action, selector, value }: BrowserCheck["steps"][number]): string {
  return action === "click" ? `click ${selector}` : `fill ${selector} with ${JSON.stringify(value)}`;
}

export function describeExpectation({ selector, text: shown, count }: BrowserCheck["expect"][number]): string {
  const amount = count === undefined ? "" : count === 0 ? "no " : `exactly ${count} of `;
  return `${amount}${selector}${shown ? ` with ${JSON.stringify(shown)}` : ""}`;
}

export function describeBrowser({ url, start, steps, expect }: BrowserCheck): string {
  const terms = [
    start && `start with ${start}`,
    ...steps.map(describeStep),
    expect.length > 0 && `it shows ${expect.map(describeExpectation).join(", ")}`,
    "no console error",
  ];
  return `browser ${url}: ${terms.filter(Boolean).join("; ")}`;
}
