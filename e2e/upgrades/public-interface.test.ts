import { beforeAll, describe, expect, test } from "vitest";
import { breaksOf } from "./breaks";
import { publicInterface } from "./public-interface";
import { storedReleases } from "./releases";

/** Changes that only look like breaks, such as a pattern that now matches more. Copy the sentence, and say why. */
const NOT_BREAKS = [];

let current;
beforeAll(async () => void (current = await publicInterface()));

test.for(storedReleases())("all that $version offered is still there", (release) => {
  expect(breaksOf(release.json("interface.json"), current).filter((each) => !NOT_BREAKS.includes(each))).toEqual([]);
});

describe("the comparison", () => {
  const released = storedReleases()[0].json("interface.json");
  const part = (all, names) => Object.fromEntries(names.map((name) => [name, all[name]]));
  const takes = part(released.takes, [
    "belay up",
    "belay reject",
    "contract",
    "input of runs.list",
    "role for runs.get",
  ]);
  const sample = {
    ...released,
    takes,
    gives: part(released.gives, ["result of runs.start", "result of runs.journal"]),
  };

  function after(edit) {
    const { facts, takes, gives, named } = structuredClone(sample);
    const [list, start] = [takes["input of runs.list"], gives["result of runs.start"]];
    edit({ facts, takes, named, list, start, up: takes["belay up"] });
    return breaksOf(sample, { facts, takes, gives, named });
  }
  const drop = (list, start) =>
    list.splice(
      list.findIndex((each) => each.startsWith(start)),
      1,
    );

  test.for([
    ["belay reject: is gone", ({ takes }) => delete takes["belay reject"]],
    ["belay up --host: is gone", ({ up }) => delete up.properties["--host"]],
    ["belay up --port: the default is no longer 4400", ({ up }) => (up.properties["--port"].default = 80)],
    ["belay up --port: is now required", ({ up }) => up.required.push("--port")],
    ["exit code 3 means waiting: is gone", ({ facts }) => drop(facts, "exit code 3")],
    ["page /inbox: is gone", ({ facts }) => drop(facts, "page /inbox")],
    ["migration 0001_init", ({ facts }) => drop(facts, "migration 0001")],
    ["contract scope: is gone", ({ takes }) => delete takes.contract.properties.scope],
    ["input of runs.list limit: maximum is now 5", ({ list }) => (list.properties.limit.maximum = 5)],
    ['role for runs.get: the value "viewer" is gone', ({ takes }) => takes["role for runs.get"].enum.shift()],
    ["result of runs.start runId: may now be missing", ({ start }) => (start.required = [])],
    ["result of runs.start runId: may now be null", ({ start }) => (start.properties.runId.type = ["string", "null"])],
    ["result of runs.journal events.[].author.name: is gone", ({ named }) => delete named.Actor.properties.name],
  ])("finds %s", ([sentence, edit]) => {
    expect(after(edit)).toContainEqual(expect.stringContaining(sentence));
  });

  test("lets additions pass", () => {
    const found = after(({ facts, takes, named, list, start, up }) => {
      facts.push("page /new");
      takes["belay new"] = up;
      takes["belay reject"].required = [];
      up.properties["--new"] = { type: "boolean" };
      list.properties.limit = { anyOf: [{ ...list.properties.limit, maximum: 1e6 }, { type: "string" }], default: 50 };
      start.properties.url = { type: "string" };
      start.required.push("url");
      named.Actor.properties.kind.enum.push("robot");
    });
    expect(found).toEqual([]);
  });
});
