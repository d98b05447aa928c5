#!/usr/bin/env node
import { enableCompileCache } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";
import { Command, CommanderError } from "commander";
import { messageOf } from "@/lib/core/errors";
import { allocatorVariables } from "@/lib/platform/memory";
import { applyCommand } from "./commands/apply";
import { backtestCommand } from "./commands/backtest";
import { backupCommand, restoreCommand } from "./commands/backup";
import { checkAnswersCommand, checkCommand } from "./commands/check";
import { doctorCommand } from "./commands/doctor";
import { mcpCommand, serveCommand, workerCommand } from "./commands/serve";
import { tokenCommand } from "./commands/token";
import { watchdogCommand } from "./commands/watchdog";
import { withFlags } from "./table-options";

const ERROR_STATUS = 2;

// Not in the shared temporary folder, where another user could leave code for us. Where it cannot write, it does nothing.
enableCompileCache(join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "driftpen"));

// A reader such as `head` may leave early, which is no error of ours.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

const program = new Command("driftpen").description("A watchman for production models.").exitOverride();

// A command's file declares its options, and imports its work only when it runs.
program.addCommand(serveCommand.exitOverride());
program.addCommand(workerCommand.exitOverride());
program.addCommand(checkCommand.exitOverride());
program.addCommand(checkAnswersCommand.exitOverride());
program.addCommand(backtestCommand.exitOverride());
program.addCommand(applyCommand.exitOverride());
program.addCommand(mcpCommand.exitOverride());
program.addCommand(tokenCommand);
program.addCommand(watchdogCommand.exitOverride());
program.addCommand(doctorCommand.exitOverride());
program.addCommand(backupCommand.exitOverride());
program.addCommand(restoreCommand.exitOverride());

try {
  Object.assign(process.env, allocatorVariables());
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) console.error(`driftpen: ${withFlags(messageOf(error))}`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : ERROR_STATUS;
}
