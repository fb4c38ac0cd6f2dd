/** `npm run test:full` adds the tests that repeat a behaviour over more runners, providers and doors. */
export const FULL = process.env.BELAY_TEST_FULL === "1";
