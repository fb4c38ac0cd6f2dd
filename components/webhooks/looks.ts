import { CircleCheck, CircleDashed, CircleX, Mail, MessageSquare, Webhook, type LucideIcon } from "lucide-react";
import type { Outputs } from "@/components/api/outputs";
import type { Status } from "@/components/ui/badge";
import { Spinner } from "@/components/ui/spinner";
import type { DeliveryStatus, EndpointKind } from "@/server/run/webhook-events";

export type Endpoint = Outputs["webhooks"]["get"];
export type Delivery = Outputs["deliveries"]["list"]["items"][number];

export const KINDS: Record<EndpointKind, { label: string; icon: LucideIcon }> = {
  webhook: { label: "Webhook", icon: Webhook },
  slack: { label: "Slack", icon: MessageSquare },
  email: { label: "E-mail", icon: Mail },
};

export const DELIVERY: Record<DeliveryStatus, Status> = {
  pending: { label: "Waiting", tone: "warn", icon: CircleDashed },
  sending: { label: "Sending", tone: "accent", icon: Spinner },
  delivered: { label: "Delivered", tone: "good", icon: CircleCheck },
  failed: { label: "Failed", tone: "bad", icon: CircleX },
};
