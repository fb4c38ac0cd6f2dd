import type { NextConfig } from "next";

const config: NextConfig = {
  poweredByHeader: false,
  agentRules: false,
  // "npm run typecheck" covers the pages, and a user's first start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  images: { unoptimized: true },
  redirects: async () => [{ source: "/", destination: "/runs", permanent: false }],
};

export default config;
