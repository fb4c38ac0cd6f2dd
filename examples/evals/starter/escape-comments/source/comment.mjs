export function renderComment({ name, site, text }) {
  const author = site ? `<a href="${site}">${name}</a>` : name;
  return `<p><b>${author}</b>: ${text.replaceAll("\n", "<br>")}</p>`;
}
