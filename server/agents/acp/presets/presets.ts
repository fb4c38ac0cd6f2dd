import type { AcpPreset } from "@/server/contract/agent";
import { claudeCode } from "./claude-code";
import { codex } from "./codex";
import { gemini } from "./gemini";
import { opencode } from "./opencode";
import type { Preset } from "./preset";

export const PRESETS: Record<AcpPreset, Preset> = { "claude-code": claudeCode, codex, opencode, gemini };
