// Numbers as people type them. The command line reads its options with these too, so they import nothing.

/** A comma is a decimal comma, except in `1,000`, which could be one or a thousand and so is not read. */
export function decimalIn(text: string): number | undefined {
  if (/^\+?[1-9]\d{0,2},\d{3}$/.test(text)) return undefined;
  const value = /^\+?(\d+([.,]\d+)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text.replace(",", ".")) : NaN;
  return Number.isFinite(value) ? value : undefined;
}

/** `5`, `$5`, `5 USD` or `0,50`. */
export function dollarsIn(text: string): number | undefined {
  return decimalIn(text.replace(/^(us\$|\$|usd)\s?|\s?(\$|usd)$/i, ""));
}
