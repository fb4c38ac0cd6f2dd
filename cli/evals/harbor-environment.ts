import { posix } from "node:path";
import { oneLine } from "@/server/base/visible";

// Reads what a Harbor task asks of its container. Whatever is not recognised here counts as needing one.

const STOCK_IMAGE = /^(docker\.io\/)?(library\/)?(ubuntu|debian|python|node)([:@]|$)/;
/** The sandbox has these from the machine, or the task only needs them for Harbor's own tools. */
const USUAL_PACKAGES = /^(bash|ca-certificates|coreutils|curl|git|python3(-pip|-venv)?|tmux|asciinema|wget)(=.*)?$/;
const CHORE = /^(apt(-get)? (-\S+ )*(update|clean)\b.*|rm -rf \/var\/lib\/apt\/lists\/\*)$/;
const UV_INSTALLER = /^(curl .*astral\.sh\/uv\/.*\| *sh|(source|\.) "?\$HOME\/\.local\/bin\/env"?)$/;
const PIP_INSTALL = /^(?:python3? -m |uv )?pip3? install (.*)$/;
const PIP_FLAGS = /^(--no-cache-dir|--break-system-packages|--system|--upgrade|-U|-q|--quiet)$/;
const REQUIREMENT = /^[a-z][\w.-]*(\[[\w,-]+\])?([=<>~!]=?[\w.*]+,?)*$/i;
const DOWNLOADS =
  /(^|[;&|(] *|\b(?:if|then|sudo) +)(apt|apt-get|apk|yum|dnf|conda|uv|uvx|pip3?|npm|npx|su|service|systemctl) /;

export interface Environment {
  workdir: string;
  /** From a path in environment/ to one under `workdir`. */
  copies: { from: string; to: string; isIntoFolder: boolean }[];
  variables: Record<string, string>;
  /** For pip. */
  packages: string[];
  image?: string;
  reasons: string[];
}

export function readDockerfile(text: string): Environment {
  const found: Environment = { workdir: "/", copies: [], variables: {}, packages: [], reasons: [] };
  const need = (reason: string, line: string): unknown => found.reasons.push(`${reason}: ${oneLine(line, 80)}`);
  for (const line of logicalLines(text.replace(/^[ \t]*(#.*)?\r?\n/gm, ""))) {
    const [, written = "", rest = ""] = /^(\S+)\s*(.*)$/.exec(line) ?? [];
    const instruction = written.toUpperCase();
    const words = wordsOf(rest).filter((word) => !/^--(platform|chown|chmod)=/.test(word));
    if (instruction === "FROM") {
      if (found.image) need("Its image is built in stages", line);
      else if (!STOCK_IMAGE.test(words[0] ?? "")) need("It starts from an image of its own", line);
      found.image = words[0];
    } else if (instruction === "WORKDIR") found.workdir = posix.resolve(found.workdir, words[0] ?? "");
    else if (instruction === "ENV" && !/\$|^\w+ /.test(rest)) {
      for (const word of words) found.variables[word.split("=")[0]!] = word.slice(word.indexOf("=") + 1);
    } else if (instruction === "COPY" && !/^--|[[*?$]|<</.test(words.join(" ")) && words.length > 1) {
      const target = words.at(-1)!;
      const isIntoFolder = words.length > 2 || /(^|\/)\.?$/.test(target);
      for (const from of words.slice(0, -1))
        found.copies.push({ from, to: posix.resolve(found.workdir, target), isIntoFolder });
    } else if (instruction === "RUN") {
      const odd = rest.split("&&").find((command) => !takeInstall(command.trim(), found.packages));
      if (odd !== undefined) need("Its image runs", odd);
    } else if (!/^(|CMD|LABEL|EXPOSE|MAINTAINER)$/.test(instruction) && !/--from=ghcr\.io\/astral-sh\/uv/.test(rest)) {
      need("Its image has", line);
    }
  }
  return found;
}

/** A hidden check has no network, so what the script installs moves to the set-up, and `uvx pytest` becomes `pytest`. */
export function readTestScript(text: string): { script: string; packages: string[]; reasons: string[] } {
  const packages: string[] = [];
  const reasons: string[] = [];
  const lines = text
    .replace(/\\\r?\n/g, " ")
    .split(/\r?\n/)
    .map((line) => {
      const command = line.trim().replace(/\s+/g, " ");
      if (command.startsWith("#") || command === "") return line;
      if (command.split("&&").every((each) => takeInstall(each.trim(), packages))) return ":";
      const plain = line.replace(
        /\buvx((?:\s+(?:-p|--python|-w|--with)\s+\S+)*)\s+pytest\b/,
        (_all, options: string) => {
          packages.push(
            "pytest",
            ...[...options.matchAll(/(?:-w|--with)\s+(\S+)/g)].flatMap(([, each = ""]) => wordsOf(each)),
          );
          return "pytest";
        },
      );
      if (DOWNLOADS.test(plain.trim())) reasons.push(`Its tests run: ${oneLine(command, 80)}`);
      else if (/(^|\s)pytest\s/.test(plain)) packages.push("pytest");
      return plain;
    });
  return { script: lines.join("\n"), packages, reasons };
}

/** Whether the command only installs what a set-up can, or what needs no installing. */
function takeInstall(command: string, packages: string[]): boolean {
  if (CHORE.test(command) || UV_INSTALLER.test(command)) return true;
  const system = /^(?:DEBIAN_FRONTEND=\S+ )?apt(?:-get)? (?:-\S+ )*install (.*)$/.exec(command)?.[1];
  if (system) return wordsOf(system).every((word) => word.startsWith("-") || USUAL_PACKAGES.test(word));
  const wanted = wordsOf(PIP_INSTALL.exec(command)?.[1] ?? "").filter((word) => !PIP_FLAGS.test(word));
  if (wanted.length === 0 || !wanted.every((word) => REQUIREMENT.test(word))) return false;
  packages.push(...wanted);
  return true;
}

function logicalLines(text: string): string[] {
  return text
    .replace(/\\\r?\n/g, " ")
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " "));
}

function wordsOf(text: string): string[] {
  return (text.match(/(?:[^\s"']+|"[^"]*"|'[^']*')+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
}
