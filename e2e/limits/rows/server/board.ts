import { finish } from "../../../support/scripts";
import { counting, page, refused, row, served } from "../../row";

export const BOARD_ROWS = page("board", "Board", [
  refused(
    "Cards of a column (20 by default)",
    "run/board#MAX_CARDS",
    "",
    served((cards, { get }) => get("board.get", { cards })),
  ),
  row(
    "Unfinished runs, unreviewed runs and open deliveries that the board reads, of each",
    "run/board#MAX_READ",
    "",
    "The newest are read, and `isPartial` is set",
    served(async (n, { shared, post, get, model }) => {
      const project = "board";
      const start = await shared(project, async () => {
        await post("projects.create", { name: project });
        await post("holds.pause", { project });
        const contract = JSON.stringify({ objective: "x", agent: { model: model([finish]) } });
        return counting(() => post("runs.start", { project, contract }));
      });
      await start(n);
      return !(await get("board.get", { project })).isPartial;
    }),
  ),
]);
