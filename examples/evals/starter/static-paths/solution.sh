cat > locate.mjs <<'END'
import { join, relative } from "node:path";

export function locate(root, urlPath) {
  let path;
  try {
    path = decodeURIComponent(urlPath);
  } catch {
    return null;
  }
  const file = join(root, path.endsWith("/") ? `${path}index.html` : path);
  return path.includes("\0") || relative(root, file).split("/")[0] === ".." ? null : file;
}
END
