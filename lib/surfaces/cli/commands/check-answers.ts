import { Command } from "commander";

const HELP = `
Each line is {"prompt", "answer", "expected"?}. Lines with the same prompt are samples of it.
Exit status: 0 stable, 1 drifted, 2 error, 3 insufficient data.

Example:
  driftpen check-answers march.jsonl june.jsonl --json`;

export const checkAnswersCommand = new Command("check-answers")
  .description("test whether an LLM's answers have changed between two files")
  .argument("<baseline>", "the earlier answers, as JSON Lines")
  .argument("<current>", "the later answers to the same prompts")
  .option("--json", "print the report as JSON")
  .addHelpText("after", HELP)
  .action(async (baseline, current, options) => {
    const { checkAnswers } = await import("@/lib/surfaces/cli/check-answers");
    await checkAnswers(baseline, current, options);
  });
