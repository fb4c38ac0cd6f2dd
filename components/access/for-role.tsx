import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Empty, Loading } from "@/components/ui/states";
import { holds, type Role } from "@/server/base/roles";
import { useCaller, useCan } from "./use-can";

/** Controls that a weaker role is not shown. */
export function ForRole({ needs, children }: { needs: Role; children: ReactNode }): ReactNode {
  return useCan(needs) ? children : null;
}

/** A whole page or form. A weaker role, who came by a link, is told why it is not there. */
export function RoleWall({ needs, what, children }: { needs: Role; what: string; children: ReactNode }): ReactNode {
  const role = useCaller()?.role;
  if (role === undefined) return <Loading what="your role" rows={2} />;
  if (holds(role, needs)) return children;
  return (
    <Empty icon={Lock} title={`${what} needs the role ${needs}`}>
      Yours is {role}. An owner can change that under Members.
    </Empty>
  );
}
