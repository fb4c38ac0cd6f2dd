import { confirm, isCancel, select, text } from "@clack/prompts";
import { oneLine, visible } from "@/server/base/visible";
import type { Draft } from "@/server/drafting/draft";
import type { Answer } from "@/server/drafting/prompt";
import { counted, formatCost } from "@/server/receipt/figures";
import { paint, print, tell } from "./output";

const MAX_ANSWER_CHARACTERS = 4000;
const OWN_WORDS = -1;

type Next = "answer" | "try" | "change" | "save" | "leave";

export function showDraft(draft: Draft): void {
  print(`\n${visible(draft.contract)}`);
  tell(`${[questionsText(draft), remarksText(draft)].filter(Boolean).join("\n\n")}\n`);
}

export function questionsText({ questions }: Draft): string {
  return questions
    .map(
      ({ question, assumed }) => `${paint("bold", "Question:")} ${oneLine(question)}\n  Assumed: ${oneLine(assumed)}`,
    )
    .join("\n");
}

export function remarksText({ notes, warnings, model, cost }: Draft): string {
  return [
    ...notes.map((note) => `The model notes: ${oneLine(note)}`),
    ...warnings.map((warning) => `${paint("yellow", "Warning:")} ${oneLine(warning)}`),
    paint("dim", `Drafted by ${oneLine(model.id)}${model.scripted ? ", a scripted model" : ""}: ${formatCost(cost)}.`),
  ].join("\n");
}

export async function askNext({ questions }: Draft, file: string, signal: AbortSignal): Promise<Next> {
  if (signal.aborted) return "leave";
  const answer = { value: "answer" as const, label: `Answer ${counted(questions.length, "question")}` };
  const choice = await select<Next>({
    output: process.stderr,
    signal,
    message: "What next?",
    options: [
      ...(questions.length > 0 ? [answer] : []),
      { value: "save", label: `Save it as ${oneLine(file)}` },
      { value: "try", label: "Try it on the base", hint: "runs its set-up and checks in the sandbox" },
      { value: "change", label: "Ask for a change" },
      { value: "leave", label: "Leave without saving" },
    ],
  });
  return isCancel(choice) ? "leave" : choice;
}

/** None when the person breaks off. */
export async function askAnswers({ questions }: Draft, signal: AbortSignal): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (const { question, options, assumed } of questions) {
    const offered = [...new Set([assumed, ...options])];
    const choice = await select<number>({
      output: process.stderr,
      signal,
      message: oneLine(question),
      options: [
        ...offered.map((option, value) => ({
          value,
          label: oneLine(option),
          ...(value === 0 && { hint: "as drafted" }),
        })),
        { value: OWN_WORDS, label: "Something else" },
      ],
    });
    const answer = isCancel(choice) ? undefined : (offered[choice] ?? (await askWords("Your answer", signal)));
    if (answer === undefined) return [];
    answers.push({ question, answer });
  }
  return answers;
}

export async function askChange(signal: AbortSignal): Promise<Answer[]> {
  const answer = await askWords("What should be different?", signal);
  return answer === undefined ? [] : [{ answer }];
}

export async function askOverwrite(file: string, signal: AbortSignal): Promise<boolean> {
  const message = `${oneLine(file)} exists. Write over it?`;
  return (await confirm({ output: process.stderr, signal, message, initialValue: false })) === true;
}

async function askWords(message: string, signal: AbortSignal): Promise<string | undefined> {
  const words = await text({
    output: process.stderr,
    signal,
    message,
    validate: (value = "") =>
      value.trim() === "" || value.length > MAX_ANSWER_CHARACTERS ? "Write 1 to 4,000 characters." : undefined,
  });
  return isCancel(words) ? undefined : words;
}
