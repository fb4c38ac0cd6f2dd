export function addMonths(day, months) {
  const date = new Date(day);
  date.setMonth(date.getMonth() + months);
  return date.toISOString().slice(0, 10);
}
