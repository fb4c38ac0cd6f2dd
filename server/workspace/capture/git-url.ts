const SCP_LIKE = /^(?:[\w.~+][\w.~+-]*@)?(?:\w[\w.-]*|\[[0-9a-f:.]+\]):(?![:-]|\/\/)[^\s@]+$/i;

export interface GitUrl {
  /** Safe to record and show. */
  shown: string;
  /** The parts that were taken out, as they might appear in git's messages. */
  secrets: string[];
}

/** Undefined unless the text is an https, ssh, scp-like or file URL. */
export function parseGitUrl(text: string): GitUrl | undefined {
  if (/[\p{Cc}\\]/u.test(text)) return undefined;
  if (text.startsWith("file:///")) return { shown: text, secrets: [] };
  const match = /^(https|ssh):\/\/(?:([^/?#]*)@)?([^/@?#]+)([^?#]*)(.*)$/s.exec(text);
  if (!match) return SCP_LIKE.test(text) ? { shown: text, secrets: [] } : undefined;

  const [, scheme, login = "", host = "", path = "", query = ""] = match;
  const [user = "", ...password] = login.split(":");
  if (!/^(\w[\w.-]*|\[[0-9a-f:.]+\])(:\d+)?$/i.test(host) || (scheme === "ssh" && user.startsWith("-"))) {
    return undefined;
  }
  // Over https a token often stands in the place of the user's name.
  const shownUser = scheme === "ssh" && user ? `${user}@` : "";
  const secrets = [password.join(":"), shownUser ? "" : user, query].filter((secret) => secret !== "");
  return { shown: `${scheme}://${shownUser}${host}${path}`, secrets: [...secrets, ...secrets.map(decoded)] };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
