/** From the mildest to the gravest. Apart from the schemas, so that the command line starts without them. */
export const RISKS = ["read", "reversible", "external", "irreversible"] as const;
