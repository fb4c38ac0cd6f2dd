import { withConnection, type Connection } from "../connect";
import { EXIT } from "../exit";
import { tell } from "../output";

export function key({ all }: { all?: boolean }): Promise<number> {
  return withConnection(async (connection) => {
    const { api } = connection;
    noteUnusedKey(connection);
    const keys = all ? (await api.keys.list.query()).items : [await api.keys.current.query()];
    process.stdout.write(keys.map(({ pem }) => pem).join(""));
    return EXIT.ok;
  });
}

export function rotate(): Promise<number> {
  return withConnection(async ({ api }) => {
    const { pem, retiredId } = await api.keys.rotate.mutate();
    process.stdout.write(pem);
    tell(`Retired the key ${retiredId}. What it signed still verifies with the keys from "belay key --all".`);
    return EXIT.ok;
  });
}

export function noteUnusedKey({ settings, journal }: Connection): void {
  if (journal || !settings.env.BELAY_SIGNING_KEY?.trim()) return;
  tell("belay: A server is running, and signs with the key that it was started with, not this BELAY_SIGNING_KEY.");
}
