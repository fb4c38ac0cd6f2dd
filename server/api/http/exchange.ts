import type { IncomingMessage, ServerResponse } from "node:http";
import type { SignIn } from "@/server/auth/sign-in";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";

export interface Site {
  settings: Settings;
  journal: Journal;
  signIn: SignIn;
  publicUrl: string;
  /** Lets the command line on this machine in. It is kept in BELAY_HOME while the server runs. */
  operatorToken: string;
  servePage(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

/** One request, and where its answer goes. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
  /** The client's. */
  address: string | undefined;
}
