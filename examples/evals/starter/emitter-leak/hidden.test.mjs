import assert from "node:assert/strict";
import { test } from "node:test";
import { Emitter } from "./emitter.mjs";

function heard(arrange) {
  const [emitter, log] = [new Emitter(), []];
  arrange(emitter, (name) => (value) => log.push(name + value));
  emitter.emit(1);
  emitter.emit(2);
  return log.join(" ");
}
test("once skips nobody", () => assert.equal(heard((e, say) => (e.once(say("a")), e.on(say("b")))), "a1 b1 b2"));
test("off removes a once", () => assert.equal(heard((e, say, a = say("a")) => (e.once(a), e.on(say("b")), e.off(a))), "b1 b2"));
test("off of a stranger", () => assert.equal(heard((e, say) => (e.on(say("a")), e.off(say("x")))), "a1 a2"));
test("a late listener waits", () => assert.equal(heard((e, say) => e.once(() => e.on(say("a")))), "a2"));
