cat > comment.mjs <<'END'
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const escape = (text) => text.replace(/[&<>"]/g, (character) => ENTITIES[character]);

export function renderComment({ name, site, text }) {
  const author = /^https?:\/\//.test(site ?? "") ? `<a href="${escape(site)}">${escape(name)}</a>` : escape(name);
  return `<p><b>${author}</b>: ${escape(text).replaceAll("\n", "<br>")}</p>`;
}
END
