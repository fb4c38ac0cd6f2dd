cat > emitter.mjs <<'END'
export class Emitter {
  #entries = [];
  on(listener) {
    this.#entries.push({ listener });
  }
  once(listener) {
    this.#entries.push({ listener, once: true });
  }
  off(listener) {
    const index = this.#entries.findIndex((entry) => entry.listener === listener);
    if (index >= 0) this.#entries.splice(index, 1);
  }
  emit(value) {
    const present = this.#entries;
    this.#entries = present.filter(({ once }) => !once);
    for (const { listener } of present) listener(value);
  }
}
END
