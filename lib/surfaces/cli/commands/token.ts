import { Command, Option } from "commander";
import { ROLES } from "@/lib/core/access";

const work = (): Promise<typeof import("@/lib/surfaces/cli/tokens")> => import("@/lib/surfaces/cli/tokens");
const example = (line: string): string => `\nExample:\n  driftpen token ${line}`;

export const tokenCommand = new Command("token")
  .description("make, list and revoke the tokens of a data folder")
  .addHelpText("after", example("create airflow --role ingest"))
  .exitOverride();

tokenCommand
  .command("create")
  .description("make a token, and print it this once")
  .argument("<name>", "what the audit trail will call its holder")
  .addOption(new Option("--role <role>", "what it may do").choices(ROLES).makeOptionMandatory())
  .option("--json", "print the result as JSON")
  .addHelpText("after", example("create airflow --role ingest"))
  .action(async (name, options) => (await work()).printNewToken(name, options));

tokenCommand
  .command("list")
  .description("list tokens by name and role")
  .option("--json", "print the result as JSON")
  .addHelpText("after", example("list --json"))
  .action(async (options) => (await work()).printTokens(options));

tokenCommand
  .command("revoke")
  .description("stop a token and its sessions at once")
  .argument("<name>", "the token's name")
  .addHelpText("after", example("revoke airflow"))
  .action(async (name) => (await work()).printRevocation(name));
