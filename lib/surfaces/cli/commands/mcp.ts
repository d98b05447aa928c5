import { Command } from "commander";

export const mcpCommand = new Command("mcp")
  .description("serve a data folder's models to an MCP client, over standard input and output")
  .addHelpText("after", "\nExample:\n  claude mcp add driftpen -e DRIFTPEN_DATA_DIR=/var/lib/driftpen -- driftpen mcp")
  .action(async () => (await import("@/lib/surfaces/mcp/stdio")).serveMcpOverStdio());
