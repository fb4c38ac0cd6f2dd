name: upkeep-stale-docs
kind: docs
objective: >-
  Correct each place where the Markdown names a file, a script or a make target that no longer exists. The check lists
  them. Find what took its place in the code, and make the sentence around it true again.
scope: ["**/*.md", "**/*.mdx"]
constraints:
  - Remove a passage only if what it describes is gone and nothing took its place.
  - Leave alone what is not stale.
acceptance:
  - name: docs name what exists
    stage: syntax
    reruns: 0
    run: |
      node <<'END'
      const fs = require("node:fs");
      const path = require("node:path");
      const skipped = /^(\.git|\.venv|node_modules|vendor|target|third[-_]party|change(log|s).*|history\.md)$/i;
      const filesIn = (folder) =>
        fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
          if (skipped.test(entry.name) || entry.isSymbolicLink()) return [];
          const name = path.join(folder, entry.name);
          return entry.isDirectory() ? filesIn(name) : [name];
        });
      const files = filesIn(".");
      const read = (file) => fs.readFileSync(file, "utf8").replace(/^\ufeff/, "");
      const textOf = (name) => files.filter((file) => name.test(path.basename(file))).map(read).join("\n");
      const [manifests, makefiles] = [textOf(/^package\.json$/), textOf(/^(GNU)?makefile$|\.mk$/i)];
      const targets = [...makefiles.matchAll(/^([^\s#=:][^#=:\n]*):/gm)].flatMap((rule) => rule[1].split(/\s+/));
      const decoded = (link) => link.replace(/(%[0-9a-f]{2})+/gi, (hex) => Buffer.from(hex.replaceAll("%", ""), "hex"));
      const stale = [];
      const pages = files.filter((file) => /\.mdx?$/.test(file));
      for (const page of pages) {
        const beside = (name) => path.join(path.dirname(page), name);
        let isFenced = false;
        for (const [index, line] of read(page).split(/\r?\n/).entries()) {
          const report = (what) => stale.push(`${page}:${index + 1} ${what}`);
          if (/^\s*(```|~~~)/.test(line)) isFenced = !isFenced;
          const spans = isFenced ? [line] : [...line.matchAll(/`([^`]+)`/g)].map((span) => span[1]);
          const prose = isFenced ? "" : line.replace(/`[^`]*`/g, "");
          for (const [, link] of prose.matchAll(/(?:\]\(|^\s*\[[^^\]]+\]:\s+)([^\s()<#?]+)/g)) {
            const forms = ["", ".md", ".mdx"].map((ending) => beside(decoded(link) + ending));
            if (!/^([a-z][\w+.-]*:|\/|\{)/i.test(link) && !forms.some(fs.existsSync)) report(`links to ${link}`);
          }
          for (const span of spans) {
            const top = !isFenced && /^([\w-]+)(\/[\w.-]+)+\.\w{1,5}$/.exec(span)?.[1];
            const isOurs = top && files.some((file) => file.startsWith(`${top}/`));
            if (isOurs && !fs.existsSync(span) && !fs.existsSync(beside(span))) report(`names ${span}`);
            const script = /\b(?:npm|pnpm) run (\w[\w:.-]*)(\s|$)/.exec(span)?.[1];
            if (script && manifests && !manifests.includes(`"${script}"`)) report(`runs the script ${script}`);
            const target = /^(?:\$ )?make (\w[\w.-]*)(\s|$)/.exec(span)?.[1];
            if (target && makefiles && !targets.includes(target)) report(`makes the target ${target}`);
          }
        }
      }
      console.log(stale.map((line) => `${line}, which does not exist`).join("\n") || `${pages.length} pages are current.`);
      process.exitCode = stale.length > 0 ? 1 : 0;
      END
budget: { attempts: 2, turns: 60, minutes: 20, deleted_files: 0 }
