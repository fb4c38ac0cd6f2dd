cat > csv.mjs <<'END'
export function parseCsv(text) {
  const body = text.replace(/^\ufeff/, "").replace(/\r?\n$/, "");
  if (body === "") return [];
  const rows = [[]];
  for (const [, quoted, plain, end] of body.matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n|$)/gy)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (end === "") break;
    if (end !== ",") rows.push([]);
  }
  return rows;
}
END
