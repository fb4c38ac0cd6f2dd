export function roundToCent(amount) {
  return Math.floor(amount * 100) / 100;
}
