cat > cache.mjs <<'END'
export class Cache {
  #entries = new Map();
  constructor(capacity) {
    this.capacity = capacity;
  }
  get(key) {
    if (this.#entries.has(key)) this.set(key, this.#entries.get(key));
    return this.#entries.get(key);
  }
  set(key, value) {
    this.#entries.delete(key);
    if (this.#entries.size >= this.capacity) this.#entries.delete(this.#entries.keys().next().value);
    this.#entries.set(key, value);
  }
  remember(key, compute) {
    if (!this.#entries.has(key)) this.set(key, compute());
    return this.get(key);
  }
}
END
