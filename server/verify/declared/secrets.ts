import { SECRET } from "@/server/contract/kinds/read-back";
import type { DeclaredContext } from "./context";
import { Concluded } from "./findings";

/** Fills the secrets into one check's request, and takes them out of whatever that check then shows. */
export class Secrets {
  readonly #forms = new Set<string>();

  constructor(private readonly context: Pick<DeclaredContext, "run" | "settings">) {}

  fill(template: string, encode: (value: string) => string = String): string {
    const { run, settings } = this.context;
    return template.replace(SECRET, (_, name: string) => {
      if (run.author.kind !== "operator") {
        throw new Concluded(
          "no_evidence",
          `The secret ${name} is only for runs that the operator's own command line starts.`,
        );
      }
      const value = settings.env[`BELAY_SECRET_${name}`]?.trim();
      if (!value)
        throw new Concluded(
          "no_evidence",
          `The secret ${name} is not set. Set BELAY_SECRET_${name} where the worker runs.`,
        );
      this.hide(value);
      return encode(value);
    });
  }

  hide(value: string): void {
    const escaped = JSON.stringify(value).slice(1, -1);
    const base64 = Buffer.from(value).toString("base64");
    for (const form of [value, escaped, escaped.replaceAll("/", "\\/"), encodeURIComponent(value), base64]) {
      if (form) this.#forms.add(form);
    }
  }

  /** Call it before cutting text short: half a secret would not be found. */
  redact(text: string): string {
    const longestFirst = [...this.#forms].toSorted((a, b) => b.length - a.length);
    return longestFirst.reduce((rest, form) => rest.replaceAll(form, "[secret]"), text);
  }
}
