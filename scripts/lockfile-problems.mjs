import satisfies from "semver/functions/satisfies.js";

const OLDEST_NODE = "20.20.0";

/**
 * @typedef {object} LockedPackage
 * @property {string} [resolved]
 * @property {{ node?: string }} [engines]
 * @property {Record<string, string>} [dependencies]
 * @property {Record<string, string>} [devDependencies]
 */

/**
 * What would keep the lockfile from installing on the oldest supported Node, or through another user's registry.
 * @param {{ packages: Record<string, LockedPackage> }} lockfile
 * @returns {string[]}
 */
export function lockfileProblems({ packages }) {
  const direct = Object.keys({ ...packages[""]?.dependencies, ...packages[""]?.devDependencies });
  const tooNew = direct.flatMap((name) => {
    const range = packages[`node_modules/${name}`]?.engines?.node;
    return range && !satisfies(OLDEST_NODE, range)
      ? [`${name} needs Node ${range}. Use a version that runs on ${OLDEST_NODE}.`]
      : [];
  });
  const tiedToHost = Object.entries(packages)
    .filter(([, { resolved }]) => resolved !== undefined)
    .map(([path]) => `${path} names where to download it. Remove its "resolved" field.`);
  return [...tooNew, ...tiedToHost];
}
