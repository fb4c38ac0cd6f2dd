const MAX_ENTRIES = 50;
const MAX_ENTRY_CHARACTERS = 500;

/** What a developer's console would show. When it overflows, plain messages go before errors do. */
export class PageLog {
  /** @type {{ text: string, isError: boolean }[]} */
  #entries = [];
  #dropped = 0;

  /** @param {import("playwright-core").BrowserContext} context */
  constructor(context) {
    context.on("weberror", (event) => this.#add(`uncaught: ${event.error().stack || event.error().message}`, true));
    context.on("console", (message) => {
      // Failed requests are logged below, with their address.
      if (message.text().startsWith("Failed to load resource")) return;
      this.#add(`${message.type()}: ${message.text()}`, ["error", "assert"].includes(message.type()));
    });
    context.on("requestfailed", (request) => this.#failed(request, request.failure()?.errorText));
    context.on("response", (response) => {
      if (response.status() >= 400) this.#failed(response.request(), `HTTP ${response.status()}`);
    });
    context.on("dialog", (dialog) => {
      this.#add(`${dialog.type()} dialog, accepted: ${dialog.message()}`, false);
      dialog.accept().catch(() => {});
    });
  }

  /** @returns {number} */
  get unreadErrors() {
    return this.#entries.filter(({ isError }) => isError).length;
  }

  /** @returns {string} what was logged since the last call */
  take() {
    const lines = this.#entries.splice(0).map(({ text }) => text);
    if (this.#dropped > 0) lines.unshift(`(${this.#dropped} more were dropped)`);
    this.#dropped = 0;
    return lines.join("\n");
  }

  /**
   * @param {import("playwright-core").Request} request
   * @param {string | undefined} cause
   * @returns {void}
   */
  #failed(request, cause) {
    // Chromium asks for an icon by itself.
    if (!request.url().endsWith("/favicon.ico"))
      this.#add(`request failed (${cause}): ${request.method()} ${request.url()}`, true);
  }

  /**
   * @param {string} text
   * @param {boolean} isError
   * @returns {void}
   */
  #add(text, isError) {
    this.#entries.push({ text: text.slice(0, MAX_ENTRY_CHARACTERS).replace(/\p{Surrogate}$/u, ""), isError });
    if (this.#entries.length <= MAX_ENTRIES) return;
    this.#entries.splice(
      Math.max(
        0,
        this.#entries.findIndex((entry) => !entry.isError),
      ),
      1,
    );
    this.#dropped++;
  }
}
