import type { NextConfig } from "next";

const config: NextConfig = {
  agentRules: false,
  // A streamed title is missing for a moment whenever a page refreshes.
  htmlLimitedBots: /.*/,
  poweredByHeader: false,
  // `npm run typecheck` does this, and users who only install should not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: { agentUpgrade: false },
};

export default config;
