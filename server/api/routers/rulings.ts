import { router } from "../trpc";

export const rulingsRouter = router({});
