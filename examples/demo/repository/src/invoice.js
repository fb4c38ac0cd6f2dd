import { roundToCent } from "./money.js";

export function invoiceTotal(lines, taxRate = 0) {
  const net = lines.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  return roundToCent(net * (1 + taxRate));
}
