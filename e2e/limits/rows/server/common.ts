import { write } from "../../../support/scripts";
import { counting, served } from "../../row";

export const posts = (name, input) => served((n, { post }) => post(name, input(n)));
export const count = (name, input, existing) => served(counting((n, { post }) => post(name, input(n)), existing));
export const listed =
  (name, input = {}) =>
  async ({ get }) =>
    (await get(name, { ...input, limit: 200 })).items.length;

/** For an input that is checked before what it names is looked for. */
export const passesInput = (name, input, notFound) =>
  served((n, { post }) => post(name, input(n)).catch((error) => notFound.test(error.message) || Promise.reject(error)));

export const body = (path) =>
  served(async (n, { send }) => (await send(path, { method: "POST", body: " ".repeat(n - 2) + "{}" })).status !== 413);

export const inProject = (name, procedure, input) =>
  served(
    counting(async (n, { shared, post }) => {
      await shared(name, () => post("projects.create", { name }));
      await post(procedure, { project: name, ...input(n) });
    }),
  );
export const finished = (world) =>
  world.shared("finished", () => world.run([write("a", "a")], { acceptance: { file: "a" } }));

export const hostIsDown = async () =>
  new (await import("@/server/forge/errors")).ForgeError("It is down.", { retry: true });
