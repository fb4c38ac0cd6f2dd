import { router } from "../trpc";

export const toolsRouter = router({});
