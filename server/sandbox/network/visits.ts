import type { HostVisit } from "@/server/run/values";

/** Of each kind, allowed and refused, between two calls of `take`. */
export const MAX_VISITS = 200;

/** The distinct hosts that a sandbox asked for. */
export class Visits {
  readonly #allowed = new Map<string, HostVisit>();
  readonly #refused = new Map<string, HostVisit>();

  /** False when there is no room to note the host, which must then not be reached. */
  allow(host: string): boolean {
    if (this.#allowed.size < MAX_VISITS) this.#allowed.set(host, { host, allowed: true });
    return this.#allowed.has(host);
  }

  refuse(host: string, reason: string): void {
    if (this.#refused.size < MAX_VISITS) this.#refused.set(host, { host, allowed: false, reason });
  }

  take(): HostVisit[] {
    const visits = [...this.#allowed.values(), ...this.#refused.values()];
    this.#allowed.clear();
    this.#refused.clear();
    return visits;
  }
}
