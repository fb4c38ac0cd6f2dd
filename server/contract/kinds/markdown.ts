import { z } from "zod";
import { conflict, count, filePattern, flag, list, optional, QUANTITY, text } from "../fields";
import { quote } from "../findings";
import { readChoice, readLiteralPath, readOutputPattern } from "../names";
import { readFlag, readNumber } from "../quantities";
import { Refusal, scalar } from "../scalar";

export const REPEATED_WORDS = 12;
const LINKS = ["local", "all", "none"] as const;

function readLinks(value: string): (typeof LINKS)[number] | Refusal {
  const on = readFlag(value);
  return on instanceof Refusal ? readChoice(value, LINKS) : on ? "all" : "none";
}

function readSource(value: string): string | Refusal {
  if (!value.includes("://")) return readOutputPattern(value);
  return /^https?:/i.test(value) && URL.canParse(value) ? value : new Refusal(`${quote(value)} is not a web address.`);
}

function readDataPath(value: string): string | Refusal {
  if (/\.(csv|tsv|json)$/i.test(value)) return readLiteralPath(value);
  return new Refusal(`${quote(value)} is not a .csv, .tsv or .json file. Name the data that the figures come from.`);
}

const words = z
  .strictObject({ min: optional(count, "The fewest words."), max: optional(count, "The most words.") })
  .superRefine(({ min = 0, max = Infinity }, context) => {
    if (min > max) conflict(context, "min", '"min" is above "max", so no text can pass. Swap them.');
  });

const rules = z
  .strictObject({
    path: filePattern.describe("A path or glob. Every file that matches is checked, and there must be one."),
    one_h1: optional(flag, "It has exactly one first-level heading. Default: true."),
    words: optional(words, "How many words it has."),
    no_placeholders: optional(flag, "It has no TODO, lorem ipsum or the like. Default: true."),
    no_repeats: optional(flag, `No passage of ${REPEATED_WORDS} words comes twice. Default: true.`),
    links: optional(
      scalar(readLinks, { type: ["string", "boolean"], enum: [...LINKS, true, false] }),
      "Which links must resolve: `local` (files and anchors), `all` (web links too) or `none`. Default: `local`.",
    ),
    front_matter: optional(list(text), "Keys that its YAML front matter must have, each with a value."),
    sources: optional(list(scalar(readSource)), "What a claim may cite: hosts, web addresses, or paths in the base."),
    figures: optional(list(scalar(readDataPath)), "CSV, TSV or JSON files in the base that every figure must be in."),
    other_figures: optional(list(scalar(readNumber, QUANTITY)), "Numbers that may appear without being in that data."),
  })
  .superRefine(({ figures, other_figures: others, front_matter: keys }, context) => {
    if (others && !figures) conflict(context, "other_figures", '"other_figures" needs "figures". Name the data.');
    if (keys?.some((key) => typeof readFlag(key) === "boolean")) {
      conflict(context, "front_matter", '"front_matter" lists the keys to require, such as [title, date].');
    }
  });

export const writtenMarkdown = z.union([filePattern, rules]);

export const markdownCheckSchema = z.object({
  kind: z.literal("markdown"),
  path: z.string(),
  oneH1: z.boolean(),
  words: z.object({ min: z.number().optional(), max: z.number().optional() }),
  noPlaceholders: z.boolean(),
  noRepeats: z.boolean(),
  links: z.enum(LINKS),
  frontMatter: z.array(z.string()),
  sources: z.array(z.string()),
  figures: z.array(z.string()),
  otherFigures: z.array(z.number()),
});
export type MarkdownCheck = z.infer<typeof markdownCheckSchema>;

export function normaliseMarkdown(given: z.output<typeof writtenMarkdown>): MarkdownCheck {
  const written = typeof given === "string" ? { path: given } : given;
  return {
    kind: "markdown",
    path: written.path,
    oneH1: written.one_h1 ?? true,
    words: written.words ?? {},
    noPlaceholders: written.no_placeholders ?? true,
    noRepeats: written.no_repeats ?? true,
    links: written.links ?? "local",
    frontMatter: written.front_matter ?? [],
    sources: written.sources ?? [],
    figures: written.figures ?? [],
    otherFigures: written.other_figures ?? [],
  };
}

export function describeMarkdown(check: MarkdownCheck): string {
  const { words: limits, frontMatter, sources, figures, otherFigures } = check;
  const terms = [
    check.oneH1 && "one H1",
    limits.min && `at least ${limits.min} words`,
    limits.max && `at most ${limits.max} words`,
    check.noPlaceholders && "no placeholders",
    check.noRepeats && "no repeated passages",
    check.links !== "none" && `${check.links} links resolve`,
    frontMatter.length > 0 && `front matter with ${frontMatter.join(", ")}`,
    sources.length > 0 && `each paragraph with a figure or an attribution links to ${sources.join(" or ")}`,
    figures.length > 0 && `every figure is in ${[...figures, ...otherFigures].join(" or ")}`,
  ];
  return `markdown ${check.path}: ${terms.filter(Boolean).join("; ") || "exists"}`;
}
