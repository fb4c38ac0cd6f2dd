import { decimalIn, dollarsIn } from "@/server/base/amounts";
import { quote } from "./findings";
import { Refusal } from "./scalar";

const MAX_TIMEOUT_HOURS = 24;
export const MAX_MINUTES = 7 * 24 * 60;
const MAX_EXPIRY_DAYS = 90;
export const MAX_COUNT = 1_000_000;

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const UNITS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, 24 * HOUR],
];

export function readTimeoutMs(text: string): number | Refusal {
  const ms = durationMs(text, SECOND);
  if (ms === undefined) return new Refusal(`${quote(text)} is not a duration. Write it like 90s, 5m or 1h30m.`);
  if (ms >= 1 && ms <= MAX_TIMEOUT_HOURS * HOUR) return Math.round(ms);
  return new Refusal(`${quote(text)} is out of range. Give 1ms to ${MAX_TIMEOUT_HOURS}h; a bare number is seconds.`);
}

/** A wait holds no worker, so it may be longer than a timeout. */
export function readWaitMs(text: string): number | Refusal {
  const ms = durationMs(text, SECOND) ?? NaN;
  if (ms >= 1 && ms <= MAX_MINUTES * MINUTE) return Math.round(ms);
  return new Refusal(`${quote(text)} is not a duration of up to 7d. Write it like 90s, 5m or 2d.`);
}

export function readExpiryMs(text: string): number | Refusal {
  const ms = durationMs(text, SECOND) ?? NaN;
  if (ms >= 1 && ms <= MAX_EXPIRY_DAYS * 24 * HOUR) return Math.round(ms);
  return new Refusal(`${quote(text)} is not a duration of up to ${MAX_EXPIRY_DAYS}d. Write it like 30m, 4h or 7d.`);
}

export function readMinutes(text: string): number | Refusal {
  const minutes = decimalIn(text) ?? (durationMs(text, MINUTE) ?? NaN) / MINUTE;
  if (minutes > 0 && minutes <= MAX_MINUTES) return minutes;
  return new Refusal(`${quote(text)} is not a number of minutes above 0 and up to ${MAX_MINUTES}. Write it like 30.`);
}

export function readUsd(text: string): number | Refusal {
  const usd = dollarsIn(text);
  if (usd !== undefined && usd > 0) return usd;
  return new Refusal(
    `${quote(text)} is not an amount of US dollars above 0. Write it like 5 or 0.50, with no thousands separator.`,
  );
}

export function readCount(text: string): number | Refusal {
  // Three zeros after a point are a thousand in much of the world.
  const count = /^\+?\d+(\.0{1,2})?$/.test(text) ? Number(text) : 0;
  if (count >= 1 && count <= MAX_COUNT) return count;
  return new Refusal(`${quote(text)} is not a whole number from 1 to ${MAX_COUNT}. Write it in digits alone.`);
}

export function readWholeNumber(text: string, most: number): number | Refusal {
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  return new Refusal(`${quote(text)} is not a whole number from 0 to ${most}. Write it in digits alone.`);
}

export function readPort(text: string): number | Refusal {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65_535) return Number(text);
  return new Refusal(`${quote(text)} is not a port. Write a number from 1 to 65535, with no host.`);
}

export function readNumber(text: string): number | Refusal {
  const size = decimalIn(text.replace(/^-(?!\+)/, ""));
  if (size !== undefined) return text.startsWith("-") ? 0 - size : size;
  return new Refusal(`${quote(text)} is not a number. Write it like 250 or 0.5, with no unit or thousands separator.`);
}

export function readFlag(text: string): boolean | Refusal {
  if (/^(true|yes|on)$/i.test(text)) return true;
  if (/^(false|no|off)$/i.test(text)) return false;
  return new Refusal(`${quote(text)} is neither true nor false. Write one of them.`);
}

function durationMs(text: string, bareUnit: number): number | undefined {
  const bare = decimalIn(text);
  if (bare !== undefined) return bare * bareUnit;
  let total = 0;
  let read = 0;
  let lastUnit = Infinity;
  for (const [part, digits = "", name = ""] of text.toLowerCase().matchAll(/([\d.,]+)\s*([a-z]+)\s*/gy)) {
    const amount = decimalIn(digits);
    const unit = UNITS.find(([pattern]) => pattern.test(name))?.[1];
    if (amount === undefined || unit === undefined || unit >= lastUnit) return undefined;
    total += amount * unit;
    read += part.length;
    lastUnit = unit;
  }
  return read === text.length ? total : undefined;
}
