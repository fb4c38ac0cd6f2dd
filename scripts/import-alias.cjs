// Tells dependency-cruiser what `@/` means. It takes that only in webpack's format, or from a TypeScript older than ours.
module.exports = { resolve: { alias: { "@": process.cwd() } } };
