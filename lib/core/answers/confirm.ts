import { reportOn } from "./compare";
import { gradeProbes, hasCollapsed, isSuspect } from "./passes";
import { ALERT_SCORE, type AnswersReport, type PromptAnswers } from "./report";

export interface Rounds {
  first: PromptAnswers[];
  /** The fresh answers to each prompt, once the second round has been asked. */
  fresh: string[][] | null;
}

export type Judgement = { ask_again: number[] } | { report: AnswersReport; first_score: number | null };

/**
 * Nothing alerts on one round. A high score must come back on fresh samples of every prompt, and a probe that
 * stopped passing must fail again. Otherwise daily checks would raise a false alarm in about one month of four.
 */
export function judgeRounds({ first, fresh }: Rounds): Judgement {
  const opening = reportOn(first, []);
  const isHigh = (opening.score ?? 0) > ALERT_SCORE;
  const fails = (prompt: PromptAnswers): boolean => gradeProbes([prompt]).some(isSuspect);
  if (!fresh) {
    const doubted = first.flatMap((prompt, i) => (isHigh || fails(prompt) ? i : []));
    return doubted.length > 0 ? { ask_again: doubted } : { report: opening, first_score: null };
  }

  const second = first.map((prompt, i) => ({ ...prompt, current: fresh[i] }));
  const failedTwice = first.flatMap((prompt, i) =>
    fails(prompt) && fails(second[i]) ? { ...prompt, current: [...prompt.current, ...fresh[i]] } : [],
  );
  const failing = gradeProbes(failedTwice).filter(hasCollapsed);
  return { report: reportOn(isHigh ? second : first, failing), first_score: isHigh ? opening.score : null };
}
