import { router } from "../trpc";

export const secretsRouter = router({});
