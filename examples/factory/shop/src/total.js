/** What an order costs, in cents. Prices are in euros. */
export function totalCents(lines) {
  return lines.reduce((sum, { price, quantity }) => sum + Math.floor(price * 100) * quantity, 0);
}
