import { EventEmitter } from "node:events";

/** Wakes waiters in this process at once. They also wake on a timer, which is how they see other processes' work. */
export interface Signals {
  announce(topic: string): void;
  /** Call this before looking at the database and await it after, so that nothing slips in between. */
  next(topic: string, timeoutMs: number): Promise<void>;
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
