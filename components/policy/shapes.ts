import type { Outputs } from "@/components/api/outputs";

export type SavedPolicy = Outputs["policies"]["get"];
export type PolicyReport = Outputs["policies"]["check"];
export type Replay = Outputs["policies"]["replay"];
export type Suggestion = Outputs["policies"]["suggestions"]["items"][number];
