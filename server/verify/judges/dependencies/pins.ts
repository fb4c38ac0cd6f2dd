import { JSON_FORMAT, listOf, readTable, type Table, tableOf, TOML_FORMAT, YAML_FORMAT } from "@/server/base/tables";
import { resolve, upFrom } from "@/server/base/text-tree";

/** One package that a lockfile pins. */
export interface Pin {
  name: string;
  version: string;
  /** Its address and digests. */
  source: string;
  /** `local` is a folder of the repository. `other` is git, an archive or an alias. */
  origin: "registry" | "local" | "other";
  /** The version that each of its dependencies resolves to. */
  needs?: Record<string, string>;
  bins?: string[];
}

type Reader = (text: string) => Pin[] | undefined;

function structured(format: typeof JSON_FORMAT, read: (lock: Table) => Pin[] | undefined): Reader {
  return (text) => {
    const lock = readTable(format, text);
    return lock && read(lock);
  };
}

function isRegistryArchive(address: unknown, name: string, version: string): boolean {
  if (address === undefined) return true;
  const archive = String(address).replace(/#\w+$/, "");
  return /^https?:[^?#]*$/.test(archive) && archive.endsWith(`/${name}/-/${name.replace(/^@.*\//, "")}-${version}.tgz`);
}

function npmPins(lock: Table): Pin[] | undefined {
  if (lock.packages === undefined) return undefined;
  const packages = tableOf(lock.packages);
  const versionAt = (place: string): string => {
    const entry = tableOf(packages[place]);
    return entry.link ? `link:${entry.resolved}` : `${entry.name ?? ""}@${entry.version}`;
  };
  return Object.entries(packages).map(([place, value]): Pin => {
    const entry = tableOf(value);
    const wanted = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"].flatMap((list) =>
      Object.keys(tableOf(entry[list])),
    );
    const needs = wanted.flatMap((name) => {
      const found = upFrom(place)
        .map((folder) => resolve(folder, `node_modules/${name}`))
        .find((each) => each in packages);
      return found === undefined ? [] : [[name, versionAt(found)]];
    });
    const shared = { needs: Object.fromEntries(needs), bins: Object.keys(tableOf(entry.bin)) };
    if (!place.includes("node_modules/"))
      return { ...shared, name: `./${place}`, version: "", source: "", origin: "local" };
    const name = place.split("node_modules/").at(-1)!;
    if (entry.link) return { name, version: "", source: String(entry.resolved), origin: "local" };
    const version = String(entry.version);
    // Packages alias their own dependencies, so the archive is held to the name that the entry declares.
    const origin = isRegistryArchive(entry.resolved, String(entry.name ?? name), version) ? "registry" : "other";
    const source = JSON.stringify([entry.name, entry.integrity ?? entry.resolved, entry.bin, origin]);
    return { ...shared, name, version, source, origin };
  });
}

function pnpmPins({ packages, snapshots, importers, ...settings }: Table): Pin[] {
  const withoutPeers = (text: string): string => text.replace(/\(.*/, "");
  const needsOf = (entry: unknown): Record<string, string> =>
    Object.fromEntries(
      ["dependencies", "devDependencies", "optionalDependencies"]
        .flatMap((list) => Object.entries(tableOf(tableOf(entry)[list])))
        .map(([name, need]) => [name, withoutPeers(String(tableOf(need).version ?? need))]),
    );
  const installed = Object.entries({ ...tableOf(packages), ...tableOf(snapshots) }).map(([key, entry]): Pin => {
    const [, name = key, version = ""] = /^\/?(.[^@]*)@(.*)$/.exec(withoutPeers(key)) ?? [];
    const resolution = tableOf(tableOf(tableOf(packages)[withoutPeers(key)] ?? entry).resolution);
    const fromRegistry =
      /^\d/.test(version) && !resolution.type && isRegistryArchive(resolution.tarball, name, version);
    const origin = fromRegistry ? "registry" : resolution.type === "directory" ? "local" : "other";
    return {
      name,
      version,
      source: JSON.stringify([resolution.integrity ?? resolution, origin]),
      origin,
      needs: needsOf(entry),
    };
  });
  const projects = Object.entries(tableOf(importers ?? { ".": settings })).map(([place, entry]): Pin => ({
    name: `./${place}`,
    version: "",
    source: "",
    origin: "local",
    needs: needsOf(entry),
  }));
  const rewrites = JSON.stringify([
    settings.overrides,
    settings.patchedDependencies,
    settings.pnpmfileChecksum,
    settings.packageExtensionsChecksum,
  ]);
  return [...installed, ...projects, { name: "./", version: "settings", source: rewrites, origin: "local" }];
}

function yarnPins(text: string): Pin[] {
  return text.split(/\n(?=\S)/).flatMap((block): Pin[] => {
    const name = /^"?(@?[^@\s#]+)@/.exec(block)?.[1];
    if (name === undefined) return [];
    const field = (key: string): string | undefined => new RegExp(`^  ${key}:? "?([^"\\r\\n]*)`, "m").exec(block)?.[1];
    const [version = "", resolution] = [field("version"), field("resolution")];
    if (resolution?.includes("@workspace:")) return [{ name, version: "", source: resolution, origin: "local" }];
    const fromRegistry = resolution
      ? resolution === `${name}@npm:${version}`
      : isRegistryArchive(field("resolved") ?? "", name, version);
    const source = JSON.stringify([resolution ?? field("resolved"), field("integrity") ?? field("checksum")]);
    return [{ name, version, source, origin: fromRegistry ? "registry" : "other" }];
  });
}

/** uv, Poetry, PDM and Cargo all keep a list called `package`. */
function tomlPins(lock: Table, isCargo: boolean): Pin[] {
  return listOf(lock.package)
    .map(tableOf)
    .map((entry): Pin => {
      const { source, name, version } = entry;
      const place = tableOf(source);
      if (place.editable ?? place.virtual ?? place.directory ?? (place.type === "directory" || (isCargo && !source)))
        return { name: String(name), version: "", source: JSON.stringify(source ?? ""), origin: "local" };
      const files = [entry.sdist ?? [], ...listOf(entry.wheels), ...listOf(entry.files)].flat().map(tableOf);
      const digests = files.map((file) => file.hash ?? file.url ?? file.path).sort();
      const fromIndex = isCargo
        ? /^(registry|sparse)\+/.test(String(source))
        : !source || /^https?:/.test(String(place.registry)) || place.type === "legacy";
      const fromRegistry =
        fromIndex && files.every((file) => file.path === undefined && /^https?:/.test(String(file.url ?? "https:")));
      return {
        name: String(name),
        version: String(version),
        source: JSON.stringify([source, entry.checksum, digests]),
        origin: fromRegistry ? "registry" : "other",
      };
    });
}

function goPins(text: string): Pin[] {
  return [...text.matchAll(/^(\S+) (\S+) (\S+)/gm)].map(([, name, version, source]) => ({
    name: `${name} ${version}`,
    version: "",
    source: source!,
    origin: "registry",
  }));
}

function gemPins(text: string): Pin[] {
  return text.split(/\n(?=\S)/).flatMap((section) => {
    const origin = section.startsWith("GEM") ? "registry" : section.startsWith("PATH") ? "local" : "other";
    const source = section.slice(0, section.indexOf("specs:"));
    return [...section.matchAll(/^ {4}(\S+) \((.*)\)/gm)].map(([, name, version]): Pin => ({
      name: name!,
      version: origin === "local" ? "" : version!,
      source,
      origin,
    }));
  });
}

function composerPins(lock: Table): Pin[] {
  return [...listOf(lock.packages), ...listOf(lock["packages-dev"])]
    .map(tableOf)
    .map(({ name, version, dist, source, autoload, bin }) => ({
      name: String(name),
      version: String(version),
      source: JSON.stringify([dist, source, autoload, bin]),
      origin: String(tableOf(dist).url).startsWith("https:") ? "registry" : "other",
    }));
}

const unreadable: Reader = () => undefined;
const python = structured(TOML_FORMAT, (lock) => tomlPins(lock, false));

/** Each kind of lockfile, with the manifests that it must agree with. */
export const LOCKFILES: ReadonlyMap<string, { manifest: string; read: Reader }> = new Map([
  ["package-lock.json", { manifest: "package.json", read: structured(JSON_FORMAT, npmPins) }],
  ["npm-shrinkwrap.json", { manifest: "package.json", read: structured(JSON_FORMAT, npmPins) }],
  ["pnpm-lock.yaml", { manifest: "package.json", read: structured(YAML_FORMAT, pnpmPins) }],
  ["yarn.lock", { manifest: "package.json", read: yarnPins }],
  ["bun.lock", { manifest: "package.json", read: unreadable }],
  ["bun.lockb", { manifest: "package.json", read: unreadable }],
  ["uv.lock", { manifest: "pyproject.toml", read: python }],
  ["poetry.lock", { manifest: "pyproject.toml", read: python }],
  ["pdm.lock", { manifest: "pyproject.toml", read: python }],
  ["Pipfile.lock", { manifest: "Pipfile", read: unreadable }],
  ["Cargo.lock", { manifest: "Cargo.toml", read: structured(TOML_FORMAT, (lock) => tomlPins(lock, true)) }],
  ["go.sum", { manifest: "go.mod", read: goPins }],
  ["Gemfile.lock", { manifest: "Gemfile", read: gemPins }],
  ["composer.lock", { manifest: "composer.json", read: structured(JSON_FORMAT, composerPins) }],
]);

/**
 * Whether every package of the base still has its version, source and dependencies, and every new one comes from a
 * registry or the repository. With `mayDrop`, a package may also leave.
 */
export function pinsAreIntact(
  before: Pin[],
  after: Pin[],
  mayDrop: boolean,
  isTool: (name: string) => boolean,
): boolean {
  const idOf = ({ name, version }: Pin): string => `${name}@${version}`;
  const old = new Map<string, Pin[]>();
  for (const pin of before) old.set(idOf(pin), [...(old.get(idOf(pin)) ?? []), pin]);
  const oldNames = new Set(before.map(({ name }) => name));
  const oldBins = new Set(before.flatMap(({ bins = [] }) => bins));
  const ids = new Set(after.map(idOf));
  const addedNames = new Set(after.filter((pin) => !old.has(idOf(pin))).map(({ name }) => name));
  if (!before.every((pin) => ids.has(idOf(pin)) || (mayDrop && !addedNames.has(pin.name)))) return false;

  return after.every((pin) => {
    const twins = old.get(idOf(pin)) ?? [];
    const gainedBins = (pin.bins ?? []).filter((bin) => !twins.some(({ bins }) => bins?.includes(bin)));
    if (
      gainedBins.some((bin) => isTool(bin) && (pin.origin === "local" || (oldBins.has(bin) && !oldNames.has(pin.name))))
    )
      return false;
    if (twins.length === 0) return pin.origin === "registry" || (pin.origin === "local" && !oldNames.has(pin.name));
    const resolvesAsBefore = ([name, version]: [string, string]): boolean =>
      twins.some(({ needs }) => needs?.[name] === version) || twins.every(({ needs }) => needs?.[name] === undefined);
    return twins.some(({ source }) => source === pin.source) && Object.entries(pin.needs ?? {}).every(resolvesAsBefore);
  });
}
