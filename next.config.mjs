// Plain JavaScript, because Next reads this at every start, and would load its compiler to read TypeScript.

/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  agentRules: false,
  // "npm run typecheck" covers the pages, and a user's first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  images: { unoptimized: true },
  // Or Next looks for lockfiles in the folders above, and warns of any at every start.
  turbopack: { root: import.meta.dirname },
  experimental: {
    // A page is loaded when it is first asked for, so that a start does not pay for all of them.
    preloadEntriesOnStart: false,
    // Belay's own folder may be read-only.
    isrFlushToDisk: false,
  },
  redirects: async () => [{ source: "/", destination: "/runs", permanent: false }],
};

export default config;
