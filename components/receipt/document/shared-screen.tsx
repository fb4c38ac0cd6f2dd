"use client";

import { Link2Off } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { UNREACHABLE } from "@/components/api/failure";
import { Empty, Loading } from "@/components/ui/states";
import { SHARED_RECEIPT_PATH, type SharedReceipt } from "@/server/receipt/shared";
import { utcMinute } from "../record-sections";
import { ReceiptDocument } from "./receipt-document";
import { Sheet } from "./sheet";

type Answer = SharedReceipt | { message: string };

async function ask(token: string): Promise<Answer> {
  // Mail programs add punctuation to a link, and a header cannot hold just any text.
  const headers = { authorization: `Bearer ${/^[\w-]*/.exec(token)?.[0]}` };
  try {
    const response = await fetch(SHARED_RECEIPT_PATH, { headers, credentials: "omit" });
    const body = (await response.json()) as SharedReceipt & { message?: string };
    return response.ok ? body : { message: body.message ?? UNREACHABLE };
  } catch {
    return { message: UNREACHABLE };
  }
}

/** What a read-only link shows. It makes one request, and that with no cookie. */
export function SharedScreen(): ReactNode {
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    const load = async (): Promise<void> => {
      const { hash } = location;
      const given = await ask(hash.slice(1));
      if (location.hash === hash) setAnswer(given);
    };
    void load();
    addEventListener("hashchange", load);
    return () => removeEventListener("hashchange", load);
  }, []);
  const shared = answer && "receipt" in answer ? answer : undefined;
  const bar = (
    <p className="text-muted">
      A read-only receipt from Belay.{shared?.expiresAt && ` The link expires ${utcMinute(shared.expiresAt)}.`}
    </p>
  );
  return (
    <Sheet bar={bar} mayPrint={shared !== undefined}>
      {!answer ? (
        <Loading what="the receipt" rows={6} />
      ) : "receipt" in answer ? (
        <ReceiptDocument receipt={answer.receipt} />
      ) : (
        <>
          <h1 className="sr-only">Shared receipt</h1>
          <Empty icon={Link2Off} title="This link shows no receipt">
            {answer.message}
          </Empty>
        </>
      )}
    </Sheet>
  );
}
