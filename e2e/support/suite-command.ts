export function line(count, name, cases = []) {
  console.log([`${String(count).padStart(6)}  ${name}`, ...cases.map((text) => `          ${text}`)].join("\n"));
}

export function wholeIn(values, name, least, most) {
  const value = Number(values[name]);
  if (/^\d+$/.test(values[name]) && value >= least && value <= most) return value;
  throw new Error(`--${name} must be a whole number from ${least} to ${most}.`);
}
