import { fieldsOf } from "../shapes";
import { UNSUPPORTED } from "../unsupported";
import { writtenSchema } from "../written";

/** The manual's table of fields. The parts of a field that is not supported are left out. */
export function fieldTable(): string {
  const rows = fieldsOf(writtenSchema)
    .filter(({ path }) => ![...UNSUPPORTED.keys()].some((parent) => path.startsWith(`${parent}.`)))
    .map(({ path, schema }) => {
      const unsupported = UNSUPPORTED.get(path);
      const note = !unsupported
        ? ""
        : unsupported.except
          ? " Other values are not supported yet."
          : " **Not supported yet.**";
      return `| \`${path}\` | ${schema.description}${note} |`;
    });
  return ["| Field | Meaning |", "| --- | --- |", ...rows].join("\n");
}
