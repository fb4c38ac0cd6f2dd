/** What git proves itself with to one repository, over HTTP. */
export interface GitLogin {
  user: string;
  token: string;
}

/** A redirect would carry the header along, so none is followed. */
export function loginSettings({ user, token }: GitLogin): [name: string, value: string][] {
  return [
    ["http.extraHeader", `Authorization: Basic ${Buffer.from(`${user}:${token}`).toString("base64")}`],
    ["http.followRedirects", "false"],
  ];
}
