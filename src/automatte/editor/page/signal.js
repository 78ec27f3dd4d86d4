/**
 * A value that tells its watchers when it is replaced.
 * @template T
 */
export class Signal {
  /** @type {(() => void)[]} */
  #watchers = [];

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    if (value === this.value) return;
    this.value = value;
    for (const watcher of this.#watchers) watcher();
  }

  /** Call `watcher` now, and after each change. @param {() => void} watcher */
  watch(watcher) {
    this.#watchers.push(watcher);
    watcher();
  }
}

/** @param {{watch(watcher: () => void): void}[]} signals @param {() => void} watcher */
export function watchAll(signals, watcher) {
  for (const signal of signals) signal.watch(watcher);
}
