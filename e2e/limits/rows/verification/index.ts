import { CHECKS_ROWS } from "./checks";
import { REPORTS_ROWS } from "./reports";
import { RULINGS_ROWS } from "./rulings";
import { VERIFICATION_ROWS } from "./verification";

// Checks, their reports and the judge.
export const VERIFICATION = [VERIFICATION_ROWS, REPORTS_ROWS, CHECKS_ROWS, RULINGS_ROWS].flat();
