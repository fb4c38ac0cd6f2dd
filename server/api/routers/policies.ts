import { router } from "../trpc";

export const policiesRouter = router({});
