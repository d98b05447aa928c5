const QUIET_MS = 400;
const REDRAW_MS = 80;
const WIDTH = 24;

/** Draws on a terminal's standard error once the work has proved long, and leaves no trace. */
export async function withProgressBar<Result>(
  work: (show: (doing: string, done: number) => void) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  if (!stderr.isTTY) return work(() => {});
  let due = performance.now() + QUIET_MS;
  const draw = (text: string): boolean => stderr.write(`\r${text.slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
  try {
    return await work((doing, done) => {
      if (performance.now() < due) return;
      due = performance.now() + REDRAW_MS;
      draw(`${"█".repeat(done * WIDTH).padEnd(WIDTH, "░")} ${Math.floor(100 * done)}% ${doing}`);
    });
  } finally {
    draw("");
  }
}
