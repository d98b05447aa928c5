import type { ReactNode } from "react";
import { givesExpected } from "@/lib/core/answers/expected";
import type { PromptAnswers } from "@/lib/core/answers/report";
import { counted } from "@/lib/core/words";
import styles from "./llm.module.css";

const SHOWN_AT_FIRST = 2;

export function SideBySide({ prompts }: { prompts: PromptAnswers[] }): ReactNode {
  return prompts.map(({ prompt, expected, baseline, current }) => (
    <article key={prompt} className={styles.prompt}>
      <div>
        <h3 className={styles.text}>{prompt}</h3>
        {expected && <p className="hint">Expected: {expected}</p>}
      </div>
      <div className="columns">
        {baseline.length > 0 && <Side title="Baseline" answers={baseline} expected={expected} />}
        <Side title={baseline.length > 0 ? "Now" : "Answers"} answers={current} expected={expected} />
      </div>
    </article>
  ));
}

function Side({ title, answers, expected }: { title: string; answers: string[]; expected?: string }): ReactNode {
  const passes = answers.map((answer) => (expected ? givesExpected(answer, expected) : undefined));
  const shown = answers.map((answer, sample) => (
    <p key={sample} className={styles.answer} data-passes={passes[sample]}>
      {answer}
    </p>
  ));
  return (
    <div className="stack-tight">
      <p className="eyebrow">
        {title}
        {expected && ` · ${passes.filter(Boolean).length} of ${answers.length} pass`}
      </p>
      {answers.length === 0 && <p className="hint">No answer came.</p>}
      {shown.slice(0, SHOWN_AT_FIRST)}
      {answers.length > SHOWN_AT_FIRST && (
        <details className="disclosure">
          <summary>{counted(answers.length - SHOWN_AT_FIRST, "more answer")}</summary>
          <div className="stack-tight">{shown.slice(SHOWN_AT_FIRST)}</div>
        </details>
      )}
    </div>
  );
}
