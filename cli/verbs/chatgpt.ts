import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { readSettings, type Settings } from "@/server/machine/settings";
import { readAccount } from "@/server/models/chatgpt/account";
import { signOut } from "@/server/models/chatgpt/session";
import { signIn } from "@/server/models/chatgpt/sign-in";
import { EXIT } from "../exit";
import { print, tell } from "../output";

export async function login({ port, otherAccount }: { port: number; otherAccount?: boolean }): Promise<number> {
  const show = (url: string): void => tell(`Continue with ChatGPT in a browser on this machine:\n\n${url}\n`);
  await signIn(ownSettings(), { port, isOtherAccount: otherAccount === true, show });
  return status();
}

export async function status(): Promise<number> {
  const settings = ownSettings();
  const account = readAccount(settings);
  if (!account?.tokens) {
    print('Not signed in. Run "belay chatgpt login".');
    return EXIT.notVerified;
  }
  print(`Signed in as ${oneLine(account.email ?? account.subject)}.`);
  if (settings.env.OPENAI_API_KEY?.trim()) tell("belay: OPENAI_API_KEY is set, so runs use that key and not the plan.");
  return EXIT.ok;
}

export async function logout(): Promise<number> {
  const words = {
    revoked: "Signed out.",
    forgotten: "The tokens are deleted, but OpenAI did not confirm their end. Disconnect Belay in ChatGPT's settings.",
    absent: "Nobody was signed in.",
  };
  print(words[await signOut(ownSettings())]);
  return EXIT.ok;
}

function ownSettings(): Settings {
  const settings = readSettings();
  if (!settings.env.BELAY_URL?.trim()) return settings;
  throw new BelayError("bad_input", "A ChatGPT plan serves only the Belay on your own machine. Unset BELAY_URL.");
}
