import { config } from "zod";

// zod tries eval as it builds a schema, which the content policy forbids. Import this before any schema.
config({ jitless: true });
