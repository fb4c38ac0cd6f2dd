import { visible } from "@/server/base/visible";

export type Hue = "red" | "green" | "yellow" | "blue" | "magenta" | "cyan";

export interface Look {
  /** Black, white and the greys are `plain`, so that no colour can match the page behind it. */
  colour?: Hue | "plain" | undefined;
  background?: Hue | "plain" | undefined;
  bold?: boolean;
  italic?: boolean;
  underline?: boolean;
  inverse?: boolean;
}

export interface Stretch {
  text: string;
  look: Look;
}

// Programs follow a colour with "erase to the end of the line", and put "plain character set" beside a reset.
// oxlint-disable-next-line no-control-regex
const COLOUR_CODE = /(?:\u001b\(B)?\u001b\[([\d;:]{0,64})m(?:\u001b\[0?K|\u001b\(B)?/g;

/** By the bits of a terminal's first eight colours: red is 1, green 2 and blue 4. */
const COLOURS = ["plain", "red", "green", "yellow", "blue", "magenta", "cyan", "plain"] as const;

const CHANGES: Record<number, Look> = {
  1: { bold: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  39: { colour: undefined },
  49: { background: undefined },
};

export function withoutColours(output: string): string {
  return output.includes("\u001b") ? output.replace(COLOUR_CODE, "") : output;
}

/**
 * What a command printed, in its colours. Every other code, such as a cursor move, a link or a title, is spelled out,
 * and each redraw of a progress line gets a line of its own, so that nothing can be hidden or overwritten.
 */
export function stretchesOf(output: string): Stretch[] {
  const stretches: Stretch[] = [];
  let look: Look = {};
  // The split gives text and a code's parameters by turns.
  for (const [index, part] of output.replace(/\r\n?/g, "\n").split(COLOUR_CODE).entries()) {
    if (index % 2 === 1) look = lookAfter(look, part);
    else if (part !== "") stretches.push({ text: visible(part), look });
  }
  while (stretches.at(-1)?.text.trim() === "") stretches.pop();
  const last = stretches.at(-1);
  if (last) last.text = last.text.trimEnd();
  return stretches;
}

/** The stretches that make up the first `length` characters. */
export function firstOf(stretches: Stretch[], length: number): Stretch[] {
  const first: Stretch[] = [];
  let left = length;
  for (const { text, look } of stretches) {
    if (left <= 0) break;
    first.push({ text: text.slice(0, left), look });
    left -= text.length;
  }
  return first;
}

function lookAfter(before: Look, parameters: string): Look {
  let look = before;
  const queue = parameters.split(";");
  while (queue.length > 0) {
    const [code = 0, ...own] = queue.shift()!.split(":").map(Number);
    const [tens, unit] = [Math.floor(code / 10), code % 10];
    if (code === 0) look = {};
    else if (code === 38 || code === 48 || code === 58) {
      const colour = extendedColour(own.length > 0 ? own : queue.splice(0, queue[0] === "5" ? 2 : 4).map(Number));
      if (code !== 58) look = { ...look, [code === 38 ? "colour" : "background"]: colour };
    } else if (unit < 8 && (tens === 3 || tens === 9)) look = { ...look, colour: COLOURS[unit] };
    else if (unit < 8 && (tens === 4 || tens === 10)) look = { ...look, background: COLOURS[unit] };
    else look = { ...look, ...CHANGES[code] };
  }
  return look;
}

/** One of 256 colours, or of 16 million, as the nearest hue that reads well in both themes. */
function extendedColour([mode, ...values]: number[]): Look["colour"] {
  const [index = 0] = values;
  if (mode !== 5) return nearest(values.slice(-3));
  if (index < 16) return COLOURS[index % 8];
  return index > 231 ? "plain" : nearest([36, 6, 1].map((step) => (Math.floor((index - 16) / step) % 6) * 51));
}

function nearest(channels: number[]): Look["colour"] {
  const [least, most] = [Math.min(...channels), Math.max(...channels)];
  if (most - least < 40) return "plain";
  return COLOURS[channels.reduce((bits, value, place) => bits + (2 * value >= least + most ? 2 ** place : 0), 0)];
}
