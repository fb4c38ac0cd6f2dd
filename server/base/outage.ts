import { BelayError, codeOf, messageOf } from "./errors";

/** What the API says during an outage. A client that reads this may ask again. */
export const DATABASE_AWAY = "The database does not answer.";

/** Of the network, of Postgres (connection, deadlock, idle transaction, too many clients, shutdown) and of Prisma. */
const CODES =
  /^(ECONN\w+|EPIPE|ETIMEDOUT|E(HOST|NET)UNREACH|EAI_AGAIN|ENOTFOUND|08\w{3}|40P01|25P03|53300|57P0[1235]|P10(01|02|08|17))$/;
/** `pg` gives these no code, and Prisma passes some of Postgres's on as text alone. */
const MESSAGES =
  /Connection terminated|timeout expired|is not queryable|terminating connection|database system is|Server has closed the connection|Can't reach database server|ConnectionClosed|DatabaseNotReachable|connect E[A-Z]+ /;

/** Whether a query failed for want of the database, so that the same query may work in a moment. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error) || error instanceof BelayError) return false;
  if (error.name === "TRPCClientError") return error.message.startsWith(DATABASE_AWAY);
  return (
    CODES.test(codeOf(error) ?? "") ||
    MESSAGES.test(error.message) ||
    isOutage(error instanceof AggregateError ? error.errors[0] : error.cause)
  );
}

/** For a process that cannot start without the database. The driver's own words do not say what was lost. */
export function throwNamingOutage(error: unknown): never {
  if (!isOutage(error)) throw error;
  const fix = "Check that Postgres is up, and start Belay again.";
  throw new BelayError("setup", `Lost the database (${messageOf(error)}). ${fix}`, { cause: error });
}
