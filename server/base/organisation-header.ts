/** Names the organisation in which the operator acts. In base64url, because a name need not be Latin-1. */
export const ORGANISATION_HEADER = "x-belay-organisation";
