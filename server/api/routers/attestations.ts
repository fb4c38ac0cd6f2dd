import { router } from "../trpc";

export const attestationsRouter = router({});
