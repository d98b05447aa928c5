import { readFile } from "node:fs/promises";
import { compareAnswers } from "@/lib/core/answers/compare";
import { AnswerLine, pairByPrompt, parseLines } from "@/lib/core/answers/lines";
import type { AnswersReport } from "@/lib/core/answers/report";
import { counted, percent } from "@/lib/core/words";
import { EXIT_STATUSES } from "./exit-statuses";

export async function checkAnswers(baseline: string, current: string, options: { json?: boolean }): Promise<void> {
  const [before, after] = await Promise.all(
    [baseline, current].map(async (path) =>
      parseLines(AnswerLine, new TextDecoder().decode(await readFile(path)), path),
    ),
  );
  const prompts = pairByPrompt(before, after);
  const compared = compareAnswers(prompts);
  const report = { ...compared, unmatched_prompts: prompts.length - compared.prompts };
  console.log(options.json ? JSON.stringify(report, null, 2) : describe(report));
  process.exitCode = EXIT_STATUSES[report.status];
}

function describe(report: AnswersReport & { unmatched_prompts: number }): string {
  const { status, score, p_value, effect, prompts, answers, pass_rate, unmatched_prompts } = report;
  return [
    status === "insufficient_data"
      ? "insufficient data: too few answers to the same prompts. Use at least 10 prompts with 3 answers each."
      : `${status}: score ${score} of 100 (p = ${p_value}${effect === null ? "" : `, effect ${effect.toFixed(2)}`})`,
    `${counted(prompts, "prompt")}, with ${counted(answers.baseline, "answer")} before and ${answers.current.toLocaleString("en-US")} now`,
    unmatched_prompts > 0 && `${counted(unmatched_prompts, "prompt")} left out, with answers in one file only`,
    pass_rate && `pass rate: ${percent(pass_rate.baseline)} before, ${percent(pass_rate.current)} now`,
    ...report.changes.map((change) => `- ${change.replace(/\p{Cc}/gu, " ")}`),
  ]
    .filter(Boolean)
    .join("\n");
}
