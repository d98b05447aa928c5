import { EventEmitter } from "node:events";

/** Wakes waiters in this process at once. They also wake on a timer, which is how they see other processes' work. */
export interface Signals {
  announce(topic: string): void;
  /** Call this before looking at the database and await it after, so that nothing slips in between. */
  next(topic: string, timeoutMs: number): Promise<void>;
}

/** How soon a waiter sees the work of another process. This process's own wakes it at once. */
export const POLL_MS = 250;

/** Looks each time that the topic is announced, and on a timer, until `look` gives something. */
export async function waitFor<Found>(
  signals: Signals,
  topic: string,
  look: () => Promise<Found | null>,
): Promise<Found> {
  for (;;) {
    const changed = signals.next(topic, POLL_MS);
    const found = await look();
    if (found !== null) return found;
    await changed;
  }
}

export function createSignals(): Signals {
  const emitter = new EventEmitter().setMaxListeners(0);
  return {
    announce: (topic) => emitter.emit(topic),
    next: (topic, timeoutMs) =>
      new Promise((resolve) => {
        const wake = (): void => {
          clearTimeout(timer);
          emitter.off(topic, wake);
          resolve();
        };
        const timer = setTimeout(wake, timeoutMs);
        emitter.on(topic, wake);
      }),
  };
}
