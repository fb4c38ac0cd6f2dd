import { expect, onTestFinished, test, vi } from "vitest";
import { STREAMS_PER_BROWSER, StreamSlot } from "./stream-slot";

function openTabs(count) {
  const tabs = Array.from({ length: count }, () => new StreamSlot(() => {}));
  onTestFinished(() => tabs.forEach((tab) => tab.close()));
  return { tabs, holders: () => tabs.flatMap((tab, index) => (tab.isHeld ? [index] : [])) };
}

test("the tabs that asked last hold the streams, and one that leaves passes its own on", async () => {
  const { tabs, holders } = openTabs(10);
  let now = 0;
  const clock = vi.spyOn(Date, "now");
  const ask = (tab) => {
    clock.mockReturnValueOnce((now += 1));
    tab.ask();
  };
  onTestFinished(() => clock.mockRestore());

  tabs.forEach(ask);
  await expect.poll(holders).toEqual([7, 8, 9]);
  ask(tabs[0]);
  await expect.poll(holders).toEqual([0, 8, 9]);
  tabs[9].giveBack();
  await expect.poll(holders).toEqual([0, 7, 8]);
});

test("tabs that are restored in the same millisecond still share", async () => {
  const { tabs, holders } = openTabs(10);
  const clock = vi.spyOn(Date, "now").mockReturnValue(1);
  tabs.forEach((tab) => tab.ask());
  clock.mockRestore();
  await expect.poll(holders).toHaveLength(STREAMS_PER_BROWSER);
});
