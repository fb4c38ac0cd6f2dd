import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { startPgvector } from "@/server/memory/testing/pgvector";
import { newSite } from "./support/site";

test.runIf(FULL)(
  "recalls by meaning with the real local model and pgvector, and restores where there is no pgvector",
  { timeout: 600_000 },
  async () => {
    const postgres = await startPgvector();
    const [site, copy] = [newSite({ DATABASE_URL: postgres.url }), newSite({ BELAY_EMBEDDER: "local" })];
    onTestFinished(() => Promise.all([site.remove(), copy.remove()]).finally(postgres.stop));
    const best = async ({ belay }) => (await belay("memory", "search", "how do we represent money", "--json")).json[0];
    await site.belay("memory", "add", "Amounts are stored as whole cents.");
    await site.belay("memory", "add", "Staging is reset every night.");
    expect(await best(site)).toBeUndefined();

    expect(await site.belay("memory", "install")).toMatchObject({ code: 0 });
    site.env.BELAY_EMBEDDER = "local";
    expect((await site.belay("memory", "embed", "--json")).json).toMatchObject({ embedded: 2, indexed: true });
    expect((await best(site)).text).toContain("cents");

    const file = join(site.folder, "belay.backup");
    await site.belay("backup", file);
    expect(await copy.belay("restore", file)).toMatchObject({ code: 0 });
    await copy.belay("memory", "install");
    expect((await copy.belay("memory", "embed", "--json")).json).toMatchObject({ embedded: 0, left: 0 });
    expect((await best(copy)).text).toContain("cents");
  },
);
