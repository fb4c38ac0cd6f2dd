export const zip = (a, b) => a.map((item, index) => [item, b[index]]);
