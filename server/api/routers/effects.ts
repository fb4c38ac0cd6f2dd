import { router } from "../trpc";

export const effectsRouter = router({});
