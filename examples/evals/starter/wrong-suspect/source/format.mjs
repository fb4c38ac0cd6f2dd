export const formatTotal = (total) => `Total: ${Number(total).toFixed(2)}`;
