import { ACCESS_ROWS } from "./access";
import { API_ROWS } from "./api";
import { APPROVALS_ROWS } from "./approvals";
import { AUTONOMY_ROWS } from "./autonomy";
import { BOARD_ROWS } from "./board";
import { BUDGETS_ROWS } from "./budgets";
import { CONTROL_ROWS } from "./control";
import { DELIVERY_ROWS } from "./delivery";
import { DRAFTING_ROWS } from "./drafting";
import { FORGES_ROWS } from "./forges";
import { INBOX_ROWS } from "./inbox";
import { REVIEW_ROWS } from "./review";
import { SECRETS_ROWS } from "./secrets";
import { SIGNING_ROWS } from "./signing";
import { TRIGGERS_ROWS } from "./triggers";
import { WEBHOOKS_ROWS } from "./webhooks";

// The API, and what an organisation keeps behind it.
export const SERVER = [
  API_ROWS,
  ACCESS_ROWS,
  SECRETS_ROWS,
  APPROVALS_ROWS,
  INBOX_ROWS,
  BOARD_ROWS,
  CONTROL_ROWS,
  REVIEW_ROWS,
  AUTONOMY_ROWS,
  DRAFTING_ROWS,
  TRIGGERS_ROWS,
  WEBHOOKS_ROWS,
  FORGES_ROWS,
  DELIVERY_ROWS,
  SIGNING_ROWS,
  BUDGETS_ROWS,
].flat();
