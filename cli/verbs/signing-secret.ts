import { print, tell } from "../output";

export function showSecret(secret: string): void {
  tell("Its signing secret cannot be shown again:");
  print(secret);
}
