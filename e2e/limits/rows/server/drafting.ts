import { call, together } from "../../../support/scripts";
import { taking } from "../../clock";
import { reads, unless } from "../../probes";
import { inside, keyed, many, page, refused, row, served, slow, within, x } from "../../row";
import { passesInput } from "./common";

const draft = (fields) => passesInput("contracts.draft", (n) => ({ request: "a", ...fields(n) }), /needs a model/);

const proposal = call("propose", { contract: "objective: x\nacceptance: [{ file: a }]" });
const mayReadOn = (turn, files) =>
  inside(async (n, { post, provider, lastRequest, site }) => {
    await post("contracts.draft", {
      request: "a",
      source: site.repository(files(n)),
      model: provider([turn(n), proposal]),
    });
    return !lastRequest().includes("all that one draft allows");
  });

export const DRAFTING_ROWS = page("drafting", "Drafting", [
  refused(
    "The request for a draft",
    8000,
    "characters",
    draft((n) => ({ request: x(n) })),
  ),
  refused(
    "Answers for a draft",
    "api/routers/contracts#MAX_ANSWERS",
    "",
    draft((n) => ({ answers: many(n, () => ({ answer: "a" })) })),
  ),
  refused(
    "One such answer",
    4000,
    "characters",
    draft((n) => ({ answers: [{ answer: x(n) }] })),
  ),
  row(
    "The time for a draft",
    "drafting/draft#MAX_MINUTES * 60_000",
    "ms",
    "There is no draft",
    inside((n, { post, model }) =>
      unless(/took more than/, () =>
        taking(n, /inTime/, () =>
          post("contracts.draft", { request: "a", model: model([{ ...proposal, delay_ms: 100 }]) }),
        ),
      ),
    ),
  ),
  ...[
    [
      "Replies for a draft",
      "converse#MAX_TURNS",
      (n) => many(n - 1, (each) => call("read_file", { path: `f${each}` })),
    ],
    [
      "Proposals for a draft",
      "sitting#MAX_PROPOSALS",
      (n) => many(n - 1, (each) => call("propose", { contract: `wrong${each}: a` })),
    ],
  ].map(([what, figure, before]) =>
    row(
      what,
      `drafting/${figure}`,
      "",
      "There is no draft",
      served((n, { post, model }) => {
        return post("contracts.draft", { request: "a", model: model([...before(n), proposal]) });
      }),
    ),
  ),
  refused(
    "Questions of a draft",
    "drafting/tools#MAX_QUESTIONS",
    "",
    slow(async (n) =>
      (await import("@/server/drafting/tools")).TOOLS.propose.safeParse({
        contract: "a",
        questions: many(n, () => ({ question: "a", assumed: "a" })),
      }),
    ),
  ),
  row(
    "Reading for a draft",
    "drafting/sitting#MAX_READS",
    "calls",
    "The model is told to propose",
    mayReadOn(
      (n) => together(...reads(n)),
      () => ({ a: "a" }),
    ),
  ),
  row(
    "What is read for a draft",
    "drafting/sitting#MAX_READ_CHARACTERS",
    "characters",
    "The model is told to propose",
    within(
      0.1,
      mayReadOn(
        () => together(...reads(11)),
        (n) => keyed(10, (each) => [`f${each}`, `${x(99)}\n`.repeat(n / 1000)]),
      ),
    ),
  ),
  refused(
    "Drafts at once, in each server process",
    "drafting/draft#MAX_AT_ONCE",
    "",
    served(async (n, { post, model }) => {
      const drafts = many(n, () =>
        post("contracts.draft", { request: "a", model: model([{ ...proposal, delay_ms: 1500 }]) }),
      );
      await Promise.allSettled(drafts);
      return Promise.all(drafts);
    }),
  ),
]);
