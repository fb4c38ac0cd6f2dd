export const label = ({ name, zip }) => `${name}, ${zip}`;
export const archiveName = (customer) => `${customer.zip}.${customer.export === "zip" ? "zip" : "tar"}`;
