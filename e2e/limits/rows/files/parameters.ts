import { checkParameters } from "@/server/contract/parameters";
import { keyed, many, page, quick, refused, x } from "../../row";
import { contract } from "./common";

export const PARAMETERS_ROWS = page("parameters", "Parameters", [
  refused(
    "Parameters of a contract",
    "contract/parameters#MAX_PARAMETERS",
    "",
    quick((n) => contract({ parameters: keyed(n, (each) => [`p${each}`, "text"]) })),
  ),
  refused(
    "A parameter's name, of letters, digits, `_` and `-`",
    64,
    "characters",
    quick((n) => contract({ parameters: { [x(n)]: "text" } })),
  ),
  refused(
    "A parameter's text",
    "contract/parameters#MAX_TEXT_CHARACTERS",
    "characters",
    quick((n) => checkParameters({ a: { type: "text" } }, { a: x(n) })),
  ),
  refused(
    "A parameter's list",
    "contract/parameters#MAX_LIST_ITEMS",
    "items",
    quick((n) => checkParameters({ a: { type: "list" } }, { a: many(n) })),
  ),
  refused(
    "All values of a run's parameters, as JSON",
    "contract/parameters#MAX_VALUES_BYTES",
    "bytes",
    quick((n) => {
      const given = keyed(5, (each) => [`p${each}`, x(50_000)]);
      given.p0 += x(n - JSON.stringify(given).length);
      return checkParameters(
        keyed(5, (each) => [`p${each}`, { type: "text" }]),
        given,
      );
    }),
  ),
]);
