import { runsInstallation } from "@/server/auth/rights";
import { configuredProviders } from "@/server/models/providers";
import { ablationsRouter } from "./routers/ablations";
import { approvalsRouter } from "./routers/approvals";
import { artifactsRouter } from "./routers/artifacts";
import { attestationsRouter } from "./routers/attestations";
import { auditRouter } from "./routers/audit";
import { autonomyRouter } from "./routers/autonomy";
import { boardRouter } from "./routers/board";
import { canariesRouter } from "./routers/canaries";
import { contractsRouter } from "./routers/contracts";
import { deliveryRouter } from "./routers/delivery";
import { diagnosesRouter, patternsRouter } from "./routers/diagnoses";
import { effectsRouter } from "./routers/effects";
import { casesRouter, evalsRouter, suitesRouter } from "./routers/evals";
import { forgesRouter } from "./routers/forges";
import { harnessRouter } from "./routers/harness";
import { holdsRouter } from "./routers/holds";
import { improvementsRouter, proposalProcedures } from "./routers/improvements";
import { inboxRouter } from "./routers/inbox";
import { invitationsRouter } from "./routers/invitations";
import { keysRouter } from "./routers/keys";
import { documentsRouter, skillsRouter } from "./routers/knowledge";
import { lessonsRouter } from "./routers/lessons";
import { mapRouter } from "./routers/map";
import { mcpRouter } from "./routers/mcp";
import { membersRouter } from "./routers/members";
import { memoryRouter } from "./routers/memory";
import { metricsRouter } from "./routers/metrics";
import { organisationsRouter } from "./routers/organisations";
import { playbookRouter } from "./routers/playbook";
import { policiesRouter } from "./routers/policies";
import { projectsRouter } from "./routers/projects";
import { promotionProcedures } from "./routers/promotion";
import { receiptsRouter } from "./routers/receipts";
import { reviewsRouter } from "./routers/reviews";
import { rulingsRouter } from "./routers/rulings";
import { runsRouter } from "./routers/runs";
import { secretsRouter } from "./routers/secrets";
import { storageRouter } from "./routers/storage";
import { tokensRouter } from "./routers/tokens";
import { toolsRouter } from "./routers/tools";
import { firingsRouter, triggersRouter } from "./routers/triggers";
import { upkeepRouter } from "./routers/upkeep";
import { uploadsRouter } from "./routers/uploads";
import { deliveriesRouter, webhooksRouter } from "./routers/webhooks";
import { workersRouter } from "./routers/workers";
import { workflowsRouter } from "./routers/workflows";
import { procedure, router } from "./trpc";

export const appRouter = router({
  runs: runsRouter,
  inbox: inboxRouter,
  approvals: approvalsRouter,
  receipts: receiptsRouter,
  reviews: reviewsRouter,
  attestations: attestationsRouter,
  rulings: rulingsRouter,
  keys: keysRouter,
  artifacts: artifactsRouter,
  effects: effectsRouter,
  delivery: deliveryRouter,
  policies: policiesRouter,
  tools: toolsRouter,
  mcp: mcpRouter,
  secrets: secretsRouter,
  storage: storageRouter,
  workers: workersRouter,
  uploads: uploadsRouter,
  projects: projectsRouter,
  memory: memoryRouter,
  contracts: contractsRouter,
  workflows: workflowsRouter,
  board: boardRouter,
  map: mapRouter,
  documents: documentsRouter,
  skills: skillsRouter,
  forges: forgesRouter,
  webhooks: webhooksRouter,
  deliveries: deliveriesRouter,
  triggers: triggersRouter,
  firings: firingsRouter,
  upkeep: upkeepRouter,
  metrics: metricsRouter,
  suites: suitesRouter,
  cases: casesRouter,
  evals: evalsRouter,
  ablations: ablationsRouter,
  lessons: lessonsRouter,
  improvements: improvementsRouter,
  proposals: router({ ...proposalProcedures, ...promotionProcedures }),
  harness: harnessRouter,
  playbook: playbookRouter,
  diagnoses: diagnosesRouter,
  patterns: patternsRouter,
  canaries: canariesRouter,
  autonomy: autonomyRouter,
  holds: holdsRouter,

  organisations: organisationsRouter,
  members: membersRouter,
  invitations: invitationsRouter,
  tokens: tokensRouter,
  audit: auditRouter,

  /** Who is asking, and which models they can name. */
  me: procedure
    .meta({ needs: "viewer", reach: "project", summary: "Says who is asking, and which models they can name." })
    .query(({ ctx: { caller, settings } }) => ({
      actor: caller.actor,
      role: caller.role,
      organisationId: caller.organisationId,
      projectId: caller.projectId ?? null,
      readOnly: caller.readOnly ?? false,
      runsInstallation: runsInstallation(caller),
      providers: configuredProviders(settings),
      defaultModel: settings.defaultModel ?? null,
    })),
});

export type AppRouter = typeof appRouter;
