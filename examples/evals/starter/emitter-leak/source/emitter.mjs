export class Emitter {
  #listeners = [];
  on(listener) {
    this.#listeners.push(listener);
  }
  once(listener) {
    const wrapped = (value) => {
      this.off(wrapped);
      listener(value);
    };
    this.on(wrapped);
  }
  off(listener) {
    this.#listeners.splice(this.#listeners.indexOf(listener), 1);
  }
  emit(value) {
    for (const listener of this.#listeners) listener(value);
  }
}
