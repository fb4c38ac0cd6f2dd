/** The first or last instant of a day such as 2026-03-31, in this machine's time zone. Other text stays as it is. */
export function edgeOfLocalDay(day: string | undefined, edge: "start" | "end"): string | undefined {
  if (!day || !/^\d{4}-\d\d-\d\d$/.test(day)) return day;
  // A date would take 30 February for 2 March.
  const isReal = !Number.isNaN(Date.parse(day)) && new Date(day).toISOString().startsWith(day);
  return isReal ? new Date(`${day}T${edge === "start" ? "00:00:00" : "23:59:59.999"}`).toISOString() : day;
}
