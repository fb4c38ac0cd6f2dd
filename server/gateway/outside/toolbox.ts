import { isDeepStrictEqual } from "node:util";
import type { mcpSource } from "../mcp/mcp-source";
import { httpSource } from "./http-source";
import type { Supplies, ToolSource } from "./source";

/** A run's HTTP tools and MCP servers, for the length of one lease. What they offer is kept in the journal. */
export class Toolbox {
  readonly #supplies: Supplies;
  readonly #sources = new Map<string, ToolSource>();
  #hasOffered = false;
  #mcpSource: typeof mcpSource | undefined;

  constructor(supplies: Supplies) {
    this.#supplies = supplies;
  }

  source(name: string): ToolSource {
    const source = this.#sources.get(name) ?? this.#open(name);
    this.#sources.set(name, source);
    return source;
  }

  /** Lists the sources that have offered nothing so far. The others are not opened until one is called. */
  async offerAll(signal: AbortSignal): Promise<void> {
    if (this.#hasOffered) return;
    const { pinnedTools, tools } = this.#supplies.recorder.run;
    // The MCP client is slow to load, and most runs need none.
    if (pinnedTools.some(({ declaration }) => declaration.kind !== "http")) {
      this.#mcpSource = (await import("../mcp/mcp-source")).mcpSource;
    }
    for (const { name } of pinnedTools.map(({ declaration }) => declaration)) {
      if (!tools.some(({ source }) => source === name)) await this.refresh(name, signal);
    }
    this.#hasOffered = true;
  }

  /** Journals a source's tools as they are now, or says why they cannot be listed. */
  async refresh(source: string, signal: AbortSignal): Promise<string | undefined> {
    const { recorder } = this.#supplies;
    const listed = await this.source(source).list(signal);
    const known = recorder.run.tools.filter((tool) => tool.source === source);
    if (listed.ok) {
      const tools = JSON.parse(JSON.stringify(listed.tools)) as typeof known;
      const wasUnavailable = Object.hasOwn(recorder.run.unavailable, source);
      if (wasUnavailable || !isDeepStrictEqual(tools, known)) recorder.record({ type: "tools.offered", source, tools });
      return undefined;
    }
    const { problem } = listed;
    if (known.length === 0 && recorder.run.unavailable[source] !== problem) {
      recorder.record({ type: "tools.offered", source, tools: [], problem });
    }
    return problem;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sources.values()].map((source) => source.close()));
  }

  #open(name: string): ToolSource {
    const pinned = this.#supplies.recorder.run.pinnedTools.find(({ declaration }) => declaration.name === name);
    if (!pinned) throw new Error(`The run has no tool source "${name}".`);
    const { declaration, level } = pinned;
    if (declaration.kind === "http") return httpSource(declaration, level, this.#supplies);
    if (!this.#mcpSource) throw new Error("A run's tools must be offered before one is used.");
    return this.#mcpSource(declaration, level, this.#supplies);
  }
}
