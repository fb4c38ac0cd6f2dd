import { input } from "../../probes";
import { many, page, refused, row, slow, x } from "../../row";

const correction = (make) => input("diagnoses.correct", make);

export const DIAGNOSIS_ROWS = page("diagnosis", "Diagnosis", [
  refused(
    "A summary, a reason or a citation",
    "learning/diagnosis/diagnose#SENTENCE_CHARACTERS",
    "characters",
    correction((n) => ({ reason: x(n) })),
  ),
  refused(
    "A signature",
    "learning/diagnosis/signature#SIGNATURE_CHARACTERS",
    "characters",
    correction((n) => ({ signature: x(n) })),
  ),
  row(
    "Citations of one diagnosis",
    "learning/diagnosis/diagnose#MAX_CITATIONS",
    "",
    "Refused. Rules keep the first and the last ones.",
    correction((n) => ({ events: many(n, (each) => each + 1) })),
  ),
  row(
    "Subjects of one diagnosis",
    "learning/diagnosis/diagnose#MAX_SUBJECTS",
    "",
    "The rest are left out",
    slow(async (n) => {
      const { diagnosisOf } = await import("@/server/learning/diagnosis/diagnose");
      const subjects = many(n, (each) => ({ kind: "path", name: `f${each}` }));
      return diagnosisOf({ signature: "a", summary: "a", citations: [], subjects }).subjects.length === n;
    }),
  ),
  refused(
    "`days`, in UTC",
    "api/routers/diagnoses#MAX_DAYS",
    "",
    input("patterns.list", (days) => ({ days })),
  ),
  refused(
    "The cap of one label",
    "api/routers/diagnoses#MAX_USD",
    "USD",
    input("diagnoses.setLabeller", (usd) => ({ usd })),
  ),
  refused(
    "A labeller's replay file",
    "run/diagnosis#MAX_LABELLER_SCRIPT",
    "characters",
    input("diagnoses.setLabeller", (n) => ({ script: x(n) })),
  ),
]);
