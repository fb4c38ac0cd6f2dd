export function busy(bookings) {
  const merged = [];
  for (const booking of bookings.sort()) {
    const last = merged.at(-1);
    if (last && booking[0] < last[1]) last[1] = booking[1];
    else merged.push(booking);
  }
  return merged;
}
