import type { Command } from "commander";
import { lazily } from "../lazily";

export function addChatGptVerbs(program: Command, port: (text: string) => number): void {
  const group = program
    .command("chatgpt")
    .description("Let the outside agents of your own runs use your ChatGPT plan in place of OPENAI_API_KEY.");
  group
    .command("login")
    .description("Sign in with ChatGPT, in a browser. The tokens stay in BELAY_HOME.")
    .option("--port <n>", "where the browser comes back to; 0 picks a free port", port, 0)
    .option("--other-account", "use an account other than the last one")
    .action(lazily(async () => (await import("../verbs/chatgpt")).login));
  group
    .command("status")
    .description("Say which account is signed in. Exits 1 if none is.")
    .action(lazily(async () => (await import("../verbs/chatgpt")).status));
  group
    .command("logout")
    .description("Revoke the tokens and delete them.")
    .action(lazily(async () => (await import("../verbs/chatgpt")).logout));
}
