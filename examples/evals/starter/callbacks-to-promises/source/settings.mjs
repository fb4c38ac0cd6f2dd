import { readFile } from "node:fs";

export function loadSettings(path, done) {
  readFile(path, "utf8", (error, text) => {
    if (error) return error.code === "ENOENT" ? done(null, { port: 80 }) : done(error);
    let own;
    try {
      own = JSON.parse(text);
    } catch (problem) {
      return done(problem);
    }
    done(null, { port: 80, ...own });
  });
}
