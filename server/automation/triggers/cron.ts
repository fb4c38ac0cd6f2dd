import { CronExpressionParser, type CronExpression } from "cron-parser";
import { DAY_MS, MINUTE_MS } from "@/server/base/durations";
import { messageOf } from "@/server/base/errors";
import { quote } from "@/server/contract/findings";
import { Refusal } from "@/server/contract/scalar";

const FIELDS = ["minute", "hour", "day of the month", "month", "day of the week"];
const SHORTHANDS = new Map([
  ["@hourly", "0 * * * *"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@weekly", "0 0 * * 0"],
  ["@monthly", "0 0 1 * *"],
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
]);
const HELP = `Write the ${FIELDS.join(", ")}, like "30 6 * * mon-fri".`;

export interface Schedule {
  cron: string;
  timezone: string;
}

/** Five fields with one space between them. */
export function readCron(text: string): string | Refusal {
  const fields = (SHORTHANDS.get(text.toLowerCase()) ?? text).split(/\s+/);
  if (fields.length !== FIELDS.length) {
    return new Refusal(`${quote(text)} has ${fields.length} of the 5 fields of a cron line. ${HELP}`);
  }
  for (const [index, field] of fields.entries()) {
    const fault = faultInField(field, index);
    if (fault) return new Refusal(`the ${FIELDS[index]}, ${quote(field)}, cannot be read: ${fault}. ${HELP}`);
  }
  const cron = fields.join(" ");
  return faultIn(cron) ? new Refusal(`${quote(text)} names a day that never comes. Check its day and month.`) : cron;
}

export function readTimezone(text: string): string | Refusal {
  // An abbreviation such as IST or CST names several zones, and an offset knows no daylight saving.
  if (/^(utc|gmt|[a-z]+(\/[\w+-]+)+)$/i.test(text)) {
    try {
      const known = clockOf(text).resolvedOptions().timeZone;
      // Node may answer with an older name of the zone.
      return known.toLowerCase() === text.toLowerCase() ? known : text;
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
  }
  const city = text.split("/").at(-1)?.toLowerCase().replaceAll(" ", "_");
  const likely = Intl.supportedValuesOf("timeZone").find((zone) => zone.toLowerCase().endsWith(`/${city}`));
  const fix = likely ? `Did you mean "${likely}"?` : "Write it like Europe/Berlin, America/New_York or UTC.";
  return new Refusal(`${quote(text)} is not an IANA time zone. ${fix}`);
}

/**
 * The first tick after `after`. A time that the clocks skip comes as they jump, and one that they repeat comes once,
 * unless the line is for every hour. The library is asked only about wall-clock time, since in a zone it loses and
 * doubles ticks on such days.
 */
export function nextTick({ cron, timezone }: Schedule, after: Date): Date {
  const offsetAt = offsetsIn(timezone);
  const from = after.getTime();
  const offsets = [offsetAt(from), offsetAt(from + DAY_MS), offsetAt(from - MINUTE_MS)];
  const [least, most] = [Math.min(...offsets), Math.max(...offsets)];
  const times = wallTimes(cron, from + least);
  const isHourly = times.fields.hour.values.length === 24;
  let first = Infinity;
  // Where the clocks go back, a later wall time can come earlier.
  for (let wall = times.next().getTime(); ; wall = times.next().getTime()) {
    const instants = instantsOf(wall, offsetAt).slice(0, isHourly ? 2 : 1);
    first = Math.min(first, ...instants.filter((instant) => instant > from));
    if (first < Infinity && (least === most || wall - most >= first)) return new Date(first);
  }
}

export function nextTicks(schedule: Schedule, after: Date, count: number): Date[] {
  const ticks: Date[] = [];
  while (ticks.length < count) ticks.push(nextTick(schedule, ticks.at(-1) ?? after));
  return ticks;
}

/** When the zone's clocks show `wall`, earliest first. If they never do, when they jump over it. */
function instantsOf(wall: number, offsetAt: (instant: number) => number): number[] {
  const [before, after] = [offsetAt(wall - DAY_MS), offsetAt(wall + DAY_MS)];
  const shown = [...new Set([wall - before, wall - after])].filter((instant) => instant + offsetAt(instant) === wall);
  if (shown.length > 0) return shown.toSorted((one, other) => one - other);
  let jump = wall - after;
  while (offsetAt(jump) === before) jump += MINUTE_MS;
  return [jump];
}

function offsetsIn(timezone: string): (instant: number) => number {
  const clock = clockOf(timezone);
  return (instant) => {
    const [, sign = "+", hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(clock.format(instant)) ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  };
}

function clockOf(timeZone: string): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
}

function wallTimes(cron: string, after: number): CronExpression {
  return CronExpressionParser.parse(cron, { tz: "UTC", currentDate: after });
}

function faultInField(field: string, index: number): string | undefined {
  if (/(^|,)h\b/i.test(field)) return "H would be a different time at each reading";
  const span = [60, 24, 31, 12, 7][index] ?? 0;
  if (Number(/\/(\d+)/.exec(field)?.[1]) > span) return `a step starts again after ${span}, so it cannot be longer`;
  return faultIn(FIELDS.map((_, at) => (at === index ? field : "*")).join(" "));
}

function faultIn(cron: string): string | undefined {
  try {
    wallTimes(cron, Date.now()).next();
    return undefined;
  } catch (error) {
    return messageOf(error)
      .replace(/^(\w+ )?\w+ error, /i, "")
      .slice(0, 200)
      .toLowerCase();
  }
}
