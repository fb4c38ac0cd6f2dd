const REQUIRED = "name zip".split(" ");
export const missing = (customer) => REQUIRED.filter((field) => !customer[field]);
