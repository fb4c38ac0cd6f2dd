import { join } from "node:path";

export function locate(root, urlPath) {
  const path = decodeURIComponent(urlPath);
  return join(root, path.endsWith("/") ? `${path}index.html` : path);
}
