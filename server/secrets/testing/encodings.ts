const base64 = (text) => Buffer.from(text).toString("base64");
const json = (text) => JSON.stringify(text).slice(1, -1);
const unit = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
const NAMED = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;", "/": "&#x2F;" };

/** The ways in which a service might repeat a value. */
export const ENCODINGS = {
  plain: (text) => text,
  JSON: json,
  "JSON, ASCII only": (text) =>
    json(text)
      .replace(/[^ -~]|[<>&]/g, unit)
      .replaceAll("/", "\\/"),
  "JSON in JSON": (text) => json(json(text)),
  HTML: (text) => text.replace(/[&<>"'/]/g, (character) => NAMED[character]),
  URL: encodeURIComponent,
  "URL, in part": encodeURI,
  "URL, twice": (text) => encodeURIComponent(encodeURIComponent(text)),
  "URL, every byte": (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&"),
  form: (text) => new URLSearchParams({ q: text }).toString().slice(2),
  hex: (text) => Buffer.from(text).toString("hex"),
  "hex, upper case": (text) => Buffer.from(text).toString("hex").toUpperCase(),
  base64,
  "base64, offset 1": (text) => base64(`:${text}!`),
  "base64, offset 2": (text) => base64(`user:${text}`),
  base64url: (text) => Buffer.from(`u:${text}`).toString("base64url"),
  "base64, wrapped": (text) => base64(text).replace(/.{16}/g, "$&\r\n"),
  "base64 in a URL": (text) => encodeURIComponent(base64(text)),
  "JSON in base64": (text) => base64(JSON.stringify(text)),
};
