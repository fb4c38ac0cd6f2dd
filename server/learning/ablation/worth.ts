import { COMPONENTS, type Component } from "@/server/harness/components";
import { counted } from "@/server/receipt/figures";
import { formatGain, formatP, formatShare, type Estimate } from "@/server/run/evals";
import type { Comparison, Figures } from "../evals/results";
import { ALPHA, casesNeeded } from "../evals/statistics";

/** A share of a trial's tokens. A component that saves more earns its place with no gain in pass rate. */
const LEAST_SAVING = 0.05;
/** Cases that did better with a component are put down to chance only when the interval ends below this. */
const SMALL_GAIN = 0.1;

export type Finding = "helps" | "harms" | "saves_tokens" | "no_gain_found" | "undecided" | "too_small";

/** What a component adds: the version with it, less the version without it. */
export interface Worth {
  component: Component;
  /** The draft that lacks it. */
  draft: number;
  /** Those that both sides have a result for. */
  cases: number;
  gain: Estimate | null;
  /** After Holm's correction over the components. */
  p: number | null;
  /** Means for one trial. `usd` is null when a price is unknown. */
  tokens: number | null;
  activeMs: number | null;
  usd: number | null;
  /** Null until the last trial has ended, since a finding that is looked for again and again is found by chance. */
  finding: Finding | null;
  sentence: string | null;
}

export interface Advice {
  /** The one component to remove, if any. */
  remove: Component | null;
  sentence: string;
}

export interface Doubts {
  endedEarly: boolean;
  /** Some trials played a replay file, which does the same whatever it is told. */
  isReplayed: boolean;
}

export interface Removal {
  component: Component;
  draft: number;
  /** The draft against the whole version. */
  comparison: Comparison;
}

export function worthOf(whole: Figures, removals: Removal[], isFinal: boolean): Worth[] {
  return removals.map(({ component, draft, comparison }) => {
    const { cases, gain, p, tokens, activeMs, usd } = comparison;
    const figures = {
      cases,
      gain: gain && { value: 0 - gain.value, low: 0 - gain.high, high: 0 - gain.low },
      p,
      tokens: negated(tokens),
      activeMs: negated(activeMs),
      usd: negated(usd),
    };
    const found = isFinal
      ? findingOf(figures, comparison.worse, whole, removals.length)
      : { finding: null, sentence: null };
    return { component, draft, ...figures, ...found };
  });
}

function negated(change: number | null): number | null {
  return change === null ? null : 0 - change;
}

function findingOf(
  { cases, gain, p, tokens }: Pick<Worth, "cases" | "gain" | "p" | "tokens">,
  /** The cases that did better with it. */
  helped: number,
  whole: Figures,
  components: number,
): { finding: Finding; sentence: string } {
  const needed = casesNeeded(components);
  if (!gain || p === null || cases < needed) {
    const size = `${counted(cases, "case")} can show no gain, whatever the results`;
    return { finding: "too_small", sentence: `Too small to decide: ${size}. It takes ${needed}.` };
  }
  const figures = `${formatGain(gain)}, ${formatP(p)}`;
  if (p < ALPHA) {
    return gain.value > 0
      ? { finding: "helps", sentence: `It helps: ${figures}.` }
      : { finding: "harms", sentence: `It harms: ${figures}.` };
  }
  if (whole.passed === 0) {
    return { finding: "undecided", sentence: "The whole version passed no trial, so no gain could have shown." };
  }
  if (helped > 0 && gain.high >= SMALL_GAIN) {
    const sentence = `It may help: ${figures}. ${counted(helped, "case")} did better with it, and more would tell.`;
    return { finding: "undecided", sentence };
  }
  const saved = tokens !== null && whole.tokens ? -tokens / (whole.tokens - tokens) : 0;
  if (saved > LEAST_SAVING) {
    const sentence = `No gain found, but trials used ${formatShare(saved)} fewer tokens with it: ${figures}.`;
    return { finding: "saves_tokens", sentence };
  }
  const allowed = gain.high > 0 ? ` The interval still allows a gain of ${Math.round(gain.high * 100)} points.` : "";
  return { finding: "no_gain_found", sentence: `No gain found: ${figures}.${allowed}` };
}

/** One removal at most, since two components that do the same job each look useless while the other stays. */
export function adviceOn(worths: Worth[], { endedEarly, isReplayed }: Doubts): Advice {
  const none = (why: string): Advice => ({ remove: null, sentence: `No removal is suggested. ${why}` });
  const having = (finding: Finding): Worth[] => worths.filter((each) => each.finding === finding);
  if (having("too_small").length === worths.length) {
    const needed = `${casesNeeded(worths.length)} cases with results to judge ${counted(worths.length, "component")}`;
    return none(`The suite is too small: it takes ${needed}, and more trials do not help.`);
  }
  if (endedEarly) return none("The ablation ended before all its trials had, so its figures may be biased.");

  const harmful = having("harms").toSorted((one, other) => one.gain!.value - other.gain!.value);
  const idle = having("no_gain_found").toSorted((one, other) => (other.tokens ?? 0) - (one.tokens ?? 0));
  if (isReplayed && harmful.length === 0 && idle.length > 0) {
    return none("A replay is scripted and reads no harness, so it can show no gain. Ablate with a model.");
  }
  const [first, ...others] = [...harmful, ...idle];
  if (!first) return none("No component was found to harm, or to bring nothing.");
  const reason =
    first.finding === "harms"
      ? `Remove ${nameOf(first)}. ${first.sentence}`
      : `Consider removing ${nameOf(first)}. ${first.sentence} That is no proof that it is useless, and the suite says nothing of work that it has no case for.`;
  const next =
    others.length > 0 &&
    `Keep ${others.map(nameOf).join(" and ")} until you have ablated the draft: components that overlap can each look useless.`;
  return { remove: first.component, sentence: [reason, next].filter(Boolean).join(" ") };
}

function nameOf({ component }: Worth): string {
  return `the ${COMPONENTS[component].title.toLowerCase()}`;
}
