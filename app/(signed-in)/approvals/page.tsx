// The inbox's first address, which links and bookmarks still name.
export { default, metadata } from "../inbox/page";
