import { formatTotal } from "./format.mjs";

/** `query` is such as "price=1&price=10". */
export const totalOf = (query) => new URLSearchParams(query).getAll("price").reduce((sum, price) => sum + price, 0);
export const cartLine = (query) => formatTotal(totalOf(query));
