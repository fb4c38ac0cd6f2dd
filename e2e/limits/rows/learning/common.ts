export const saveCase = ({ post }, fields) =>
  post("cases.save", { suite: "limits", name: "a", contract: "objective: x\nacceptance: { file: a }", ...fields });
