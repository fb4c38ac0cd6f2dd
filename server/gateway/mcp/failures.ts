import { ProtocolError, ProtocolErrorCode, SdkError, SdkErrorCode, SdkHttpError } from "@modelcontextprotocol/client";
import { messageOf } from "@/server/base/errors";
import { NoAnswer } from "@/server/outbound/send";
import { ServerFault, type Link } from "./link";

const REQUEST_TIMEOUT = 408;
const SERVER_ERROR = 500;
const HEADER_MISMATCH = -32_020;
/** Any other code is the server's own. A gateway answers -32001 when the server behind it is slow, and may yet act. */
const NOT_BEGUN: number[] = [
  ProtocolErrorCode.ParseError,
  ProtocolErrorCode.InvalidRequest,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.InvalidParams,
  ProtocolErrorCode.MissingRequiredClientCapability,
  ProtocolErrorCode.UnsupportedProtocolVersion,
  ProtocolErrorCode.UrlElicitationRequired,
  HEADER_MISMATCH,
];

const ADVICE_BY_STATUS: Record<number, string> = {
  307: "a redirect. Write the address that it leads to as the url, often with a last /",
  308: "a redirect. Write the address that it leads to as the url, often with a last /",
  401: "so check the headers that sign Belay in",
  403: "so check the headers that sign Belay in",
  404: "so check that the url is a Streamable HTTP endpoint",
  405: "so check that the url is a Streamable HTTP endpoint",
};

/** Puts whatever went wrong into Belay's words, apart from the server's. */
export function faultOf(error: unknown, link: Link): ServerFault {
  const fault = (clause: string, said: string = ""): ServerFault => new ServerFault(clause, said || link.lastWords());
  const unreached = noAnswerIn(error);
  if (error instanceof ProtocolError) return fault(`it answered with the error ${error.code}`, error.message);
  if (error instanceof SdkHttpError) {
    const advice = ADVICE_BY_STATUS[error.status];
    return fault(`it answered HTTP ${error.status}${advice ? `, ${advice}` : ""}`, String(error.data.text ?? ""));
  }
  if (error instanceof ServerFault) return fault(error.message);
  if (unreached) return fault(unreached.message);
  if (asksForInput(error)) return fault("it asked for sampling, elicitation or roots, which Belay declines");
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
    return fault("it gave no answer and no sign of progress in time");
  }
  return link.loss ? fault(link.loss) : fault("its answer could not be read", messageOf(error));
}

/** Whether the call is known not to have been carried out. */
export function wasTurnedDown(error: unknown): boolean {
  if (error instanceof ProtocolError) return NOT_BEGUN.includes(error.code);
  if (error instanceof SdkHttpError) {
    return error.status >= 400 && error.status < SERVER_ERROR && error.status !== REQUEST_TIMEOUT;
  }
  return asksForInput(error) || noAnswerIn(error)?.sent === false;
}

/** Whether the server is still in order, and can take the next call. */
export function wasAnswered(error: unknown): boolean {
  return error instanceof ProtocolError || asksForInput(error);
}

function asksForInput(error: unknown): boolean {
  if (!(error instanceof SdkError) || error.code !== SdkErrorCode.UnsupportedResultType) return false;
  return (error.data as { resultType?: unknown } | undefined)?.resultType === "input_required";
}

function noAnswerIn(error: unknown): NoAnswer | undefined {
  if (error instanceof NoAnswer) return error;
  return error instanceof Error ? noAnswerIn(error.cause) : undefined;
}
