/** The IANA name of the zone that this browser or machine is set to. */
export function ownTimezone(): string {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return timeZone?.includes("/") && timeZone !== "Etc/Unknown" ? timeZone : "UTC";
}
